"""Long failures written apart from the digest, and never tuned on. Only their first score is an untuned figure."""

from .archives import Subject
from .languages import POM

TRANSIT = Subject(
    ["route", "depot", "driver", "ferry", "signal", "ticket", "tram", "roster", "bridge", "alert"],
    [
        f"{verb}_{what}"
        for verb in ("loads", "rejects", "retries", "merges", "expires")
        for what in ("empty", "late", "invalid", "night", "error_reply")
    ],
)

PYTHON = """
-- conftest.py --
-- tests/unit/test_MODULE.py --
import logging
log = logging.getLogger("transit.MODULE")
class TestTITLE:
«    def test_NAME(self):
        log.log(40 if "error" in "NAME" else 20, "upstream answered %d for NAME", 500 + NUMBER)
»
"""
NODE = """
-- package.json --
{"name": "transit", "version": "2.1.0", "scripts": {"build": "webpack", "lint": "eslint src"}}
"""
DJANGO = """
-- settings.py --
SECRET_KEY = "for-tests"
ROOT_URLCONF = "stops.urls"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "stops"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
-- stops/__init__.py --
-- stops/models.py --
from django.db import models
class Stop(models.Model):
    code = models.CharField(max_length=8, unique=True)
"""

PYTHON_CASES = [
    TRANSIT.case(
        "pytest-xdist-short",
        "pytest -n 2 -v --tb=short -ra",
        PYTHON
        + """
-- gtfs.py --
from datetime import time
def departure(text):
    return time(*map(int, text.split(":")))
def served():
    return {f"stop-{i}" for i in range(80)} - {"stop-57"} | {"stop-057"}
-- tests/test_gtfs.py --
import os, pytest, gtfs
@pytest.mark.parametrize("minute", range(30))
def test_trips_after_midnight(minute):
    gtfs.departure(f"25:{minute}")
def test_every_stop_is_served():
    assert gtfs.served() == {f"stop-{i}" for i in range(80)}
def test_native_router():
    os._exit(9)
""",
        "ValueError: hour must be in 0..23\ngtfs.py:@{return time(}\ntest_trips_after_midnight",
        """test_every_stop_is_served
        Extra items in the left set:
        'stop-057'
        Extra items in the right set:
        'stop-57'""",
        "crashed while running 'tests/test_gtfs.py::test_native_router'",
        "32 failed, 250 passed",
    ),
    TRANSIT.case(
        "pytest-live-log",
        "pytest --log-cli-level=INFO --tb=native",
        PYTHON
        + """
-- tests/unit/test_fares.py --
import subprocess, sys, pytest
def test_export_command():
    subprocess.run([sys.executable, "export.py", "--zone", "C"], check=True)
def test_negative_fare_is_refused():
    with pytest.raises(ValueError, match="must be positive"):
        raise ValueError("fare of -3 is below zero")
-- export.py --
raise SystemExit("zone C has no fare table; known zones are A and B")
""",
        """test_export_command
        returned non-zero exit status 1
        zone C has no fare table; known zones are A and B
        test_fares.py", line @{subprocess.run}""",
        """test_negative_fare_is_refused
        Regex pattern did not match.
        'must be positive'
        fare of -3 is below zero""",
        "2 failed, 250 passed",
    ),
    TRANSIT.case(
        "tox-hypothesis-pandas",
        "tox -e unit",
        PYTHON
        + """
-- tox.ini --
[testenv:unit]
skip_install = true
allowlist_externals = pytest
commands = pytest -v --color=yes tests
-- delays.py --
import pandas
def frame():
    return pandas.DataFrame({"line": ["U1", "U2", "U3"], "minutes": [2, 11, 4]})
def worst():
    return frame().groupby("Line").max()
def label(minutes):
    return f"{minutes // 60}:{minutes % 61}"
-- tests/test_delays.py --
from hypothesis import given, settings, strategies
from pandas.testing import assert_frame_equal
import delays
def test_worst_by_line():
    delays.worst()
def test_frame():
    assert_frame_equal(delays.frame(), delays.frame().assign(minutes=[2, 12, 4]))
@settings(derandomize=True)
@given(strategies.integers(0, 600))
def test_label_round_trips(total):
    hours, rest = map(int, delays.label(total).split(":"))
    assert hours * 60 + rest == total
""",
        "test_worst_by_line\nKeyError: 'Line'\ndelays.py:@{groupby}",
        """test_frame
        (column name="minutes") values are different
        [left]:  [2, 11, 4]
        [right]: [2, 12, 4]""",
        "test_label_round_trips\ntotal=60,\nassert ((1 * 60) + 60) == 60",
        "3 failed, 250 passed",
    ),
    TRANSIT.case(
        "django-test",
        "python -m django test --settings settings -v 2",
        DJANGO
        + """
-- stops/urls.py --
from django.http import JsonResponse
from django.urls import path
from .models import Stop
def detail(request, code):
    return JsonResponse({"code": Stop.objects.get(short_code=code).code})
urlpatterns = [path("stops/<code>", detail)]
-- stops/test_MODULE.py --
from django.test import TestCase
class TITLETests(TestCase):
«    def test_NAME(self):
        self.assertEqual(self.client.get("/MODULE/NUMBER").status_code, 404)
»
-- stops/test_stops.py --
from django.test import TestCase
from .models import Stop
class StopTests(TestCase):
    def test_detail_page(self):
        self.client.get("/stops/HBF")
    def test_import_twice(self):
        Stop.objects.bulk_create([Stop(code="HBF"), Stop(code="HBF")])
""",
        """test_detail_page
        Cannot resolve keyword 'short_code' into field. Choices are: code, id
        stops/urls.py", line @{short_code}""",
        """test_import_twice
        UNIQUE constraint failed: stops_stop.code
        stops/test_stops.py", line @{bulk_create}""",
        "FAILED (errors=2)",
    ),
    TRANSIT.case(
        "alembic-upgrade",
        "alembic upgrade head",
        """
-- alembic.ini --
[alembic]
script_location = migrations
-- migrations/env.py --
import logging, sqlalchemy
from alembic import context
logging.basicConfig(level="INFO", format="%(levelname)-5.5s [%(name)s] %(message)s")
logging.getLogger("sqlalchemy.engine").setLevel("INFO")
with sqlalchemy.create_engine("sqlite:///transit.db").connect() as connection:
    context.configure(connection=connection)
    context.run_migrations()
-- migrations/versions/a1_tables.py --
import sqlalchemy as sa
from alembic import op
revision, down_revision = "a1", None
def upgrade():
«    op.create_table("NAME", sa.Column("id", sa.Integer), sa.Column("last_error", sa.Text))
»
-- migrations/versions/b2_unique_ids.py --
from alembic import op
revision, down_revision = "b2", "a1"
def upgrade():
    op.execute("insert into tram_loads_late (id) values (1), (1)")
    op.create_index("one_per_tram", "tram_loads_late", ["id"], unique=True)
""",
        """Running upgrade a1 -> b2
        UNIQUE constraint failed: tram_loads_late.id
        CREATE UNIQUE INDEX one_per_tram ON tram_loads_late (id)
        b2_unique_ids.py", line @{create_index}""",
    ),
    TRANSIT.case(
        "python-import-script",
        "python nightly.py",
        """
-- nightly.py --
import logging, sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(threadName)s %(message)s")
def load(day):
    if day % 9 == 0:
        logging.warning("day %d: mirror timed out, second attempt succeeded", day)
    try:
        total = Decimal("1.204,50" if day == 412 else "12.5")
        if day == 655:
            open("calendar/holidays.txt")
    except Exception:
        logging.exception("could not import day-%d.csv", day)
        return 1
    logging.info("imported day-%d.csv rows=%d rejected=0 total=%s", day, day * 37 % 991, total)
    return 0
left = sum(ThreadPoolExecutor(3).map(load, range(900)))
logging.info("%d of 900 files were left out", left)
sys.exit(left)
""",
        'could not import day-412.csv\ndecimal.ConversionSyntax\nnightly.py", line @{total = Decimal}',
        """could not import day-655.csv
        No such file or directory: 'calendar/holidays.txt'
        nightly.py", line @{holidays.txt}""",
        "2 of 900 files were left out",
    ),
    TRANSIT.case(
        "doctest-verbose",
        "python -m doctest -v guide.txt",
        """
-- guide.txt --
>>> print("Line  Leaves", "U1    06:05", "U2    06:17", sep="\\n")
Line  Leaves
U1    06:05
U2    06:15
«>>> len("NAME") > NUMBER - 30
True
»>>> sorted([3, None])
[None, 3]
""",
        'guide.txt", line 1,\nU2    06:15\nU2    06:17',
        """guide.txt", line @{sorted([3}
        sorted([3, None])
        TypeError: '<' not supported between instances of 'NoneType' and 'int'""",
        "250 passed and 2 failed",
    ),
    TRANSIT.case(
        "behave",
        "behave --no-color",
        """
-- features/MODULE.feature --
Feature: TITLE
«  Scenario: NAME
    Given a pass with NUMBER rides
    Then NUMBER rides are left
»
-- features/passes.feature --
Feature: Passes
  Scenario: A transfer is free
    Given a pass with 10 rides
    When I change trams
    Then 10 rides are left
  Scenario: A lost pass is blocked
    When I report the pass as lost
-- features/steps/passes.py --
from behave import given, then, when
@given("a pass with {rides:d} rides")
def issue(context, rides):
    context.rides = rides
@when("I change trams")
def change(context):
    context.rides -= 1
@then("{rides:d} rides are left")
def left(context, rides):
    assert context.rides == rides, f"the pass shows {context.rides} rides"
""",
        "A transfer is free\nfeatures/passes.feature:2\nthe pass shows 9 rides",
        "A lost pass is blocked\nI report the pass as lost\n1 undefined",
        "250 scenarios passed, 1 failed",
    ),
    TRANSIT.case(
        "pylint-errors",
        "pylint --fail-under=0 --fail-on=E transit",
        """
-- transit/__init__.py --
-- transit/MODULE.py --
«def NAME(trip):
    return trip + NUMBER
»
-- transit/headway.py --
import datetime
def gap(first, second):
    return second - first
def report():
    print(gap(1))
    return datetime.now()
""",
        "transit/headway.py:@{print(gap}\nNo value for argument 'second' in function call",
        "transit/headway.py:@{datetime.now}\nModule 'datetime' has no 'now' member",
    ),
    TRANSIT.case(
        "sphinx-autodoc",
        "sphinx-build -v -W --keep-going -b text docs out",
        """
-- docs/conf.py --
extensions = ["sphinx.ext.autodoc"]
-- docs/index.rst --
Transit
=======

.. toctree::
   :glob:

   *

.. automodule:: planner
-- docs/MODULE.rst --
TITLE
======

«.. function:: NAME()

   See :ref:`glossary-terms`.

»
""",
        "undefined label: 'glossary-terms'",
        "No module named 'planner'",
    ),
]

NODE_CASES = [
    TRANSIT.case(
        "jest-colours-snapshot",
        "FORCE_COLOR=1 jest --ci --verbose --expand --coverage",
        NODE
        + r"""
-- __tests__/MODULE.js --
describe('TITLE', () => {
«  it('NAME', () => { if (NUMBER % 5 === 0) console.error(new Error('Not implemented: window.scrollTo')); });
»});
-- board.js --
exports.html = (late) =>
  [...Array(150).keys()].map((i) => `<li class="${i === late ? 'late' : 'due'}">Trip ${i}</li>`).join('\n');
exports.book = async (seats) => ({ seats });
-- __tests__/board.js --
const board = require('../board');
it('draws the departure board', () => {
  expect(board.html(118)).toBe(board.html(-1));
});
it('refuses a booking of no seats', async () => {
  await expect(board.book(0)).rejects.toThrow('no seats');
});
""",
        """draws the departure board
        - <li class="due">Trip 118</li>
        + <li class="late">Trip 118</li>
        __tests__/board.js:@{board.html(118)}""",
        """refuses a booking of no seats
        Received promise resolved instead of rejected
        Resolved to value: {"seats": 0}
        __tests__/board.js:@{rejects.toThrow}""",
        "2 failed, 250 passed, 252 total",
    ),
    TRANSIT.case(
        "vitest-typescript",
        "vitest run --no-isolate",
        NODE
        + """
-- src/MODULE.test.ts --
import { it } from 'vitest';
«it('NAME', () => console.log({ level: 'debug', event: 'NAME', failed: false }));
»
-- src/map.test.ts --
const zoom: number = ;
-- src/clock.ts --
export const local = (zone: string) => new Intl.DateTimeFormat('en', { timeZone: zone });
-- src/clock.test.ts --
import { expect, it } from 'vitest';
import { local } from './clock';
it.each([...Array(25).keys()])('formats hour %i', () => { local('Europe/Berln'); });
it('marks the night service', () => {
  expect({ line: 'N1', flags: { night: false, bikes: true } }).toMatchObject({ flags: { night: true } });
});
""",
        'src/map.test.ts:1\nUnexpected ";"',
        "Invalid time zone specified: Europe/Berln\nsrc/clock.ts:1",
        """marks the night service
        -     "night": true,
        +     "night": false,
        src/clock.test.ts:@{toMatchObject}""",
        "26 failed | 250 passed (276)",
    ),
    TRANSIT.case(
        "ava",
        "ava --concurrency 1",
        NODE
        + """
-- test/MODULE.js --
const test = require('ava');
«test('NAME', (t) => { t.log('fixture NAME took NUMBER ms'); t.pass(); });
»
-- test/journey.js --
const test = require('ava');
const legs = (odd) => [...Array(40).keys()].map((i) => ({ leg: i, mode: i === odd ? 'walk' : 'tram' }));
test('plans by tram alone', (t) => t.deepEqual(legs(29), legs()));
test('refuses a loop', (t) => { t.throws(() => legs()); });
""",
        "plans by tram alone\n-     mode: 'walk',\n+     mode: 'tram',\ntest/journey.js:3",
        "refuses a loop\nFunction returned:\ntest/journey.js:4",
        "2 tests failed",
    ),
    TRANSIT.case(
        "jasmine",
        "jasmine --random=false 'spec/*.js'",
        NODE
        + """
-- spec/MODULE.js --
describe('TITLE', () => {
«  it('NAME', () => { console.log('Executing (default): SELECT id, failed_at FROM NAME LIMIT NUMBER;'); });
»});
-- lib/gate.js --
exports.open = (card) => card.zones.includes('A');
-- spec/gate.js --
const gate = require('../lib/gate');
describe('Gate', () => {
  it('opens for a day pass', () => gate.open({ zone: 'A' }));
  it('reports its state', () => {
    expect({ lanes: [{ open: true }, { open: false }], mode: 'exit' })
      .toEqual({ lanes: [{ open: true }, { open: true }] });
  });
});
""",
        """Gate opens for a day pass
        Cannot read properties of undefined (reading 'includes')
        lib/gate.js:1""",
        """Gate reports its state
        Expected object not to have properties
        mode: 'exit'
        Expected $.lanes[1].open = false to equal true.
        spec/gate.js:@{.toEqual}""",
        "252 specs, 2 failures",
    ),
    TRANSIT.case(
        "eslint-stylish",
        "npm run lint",
        NODE
        + """
-- .eslintrc.json --
{"extends": "eslint:recommended", "env": {"node": true, "es2022": true}, "rules": {"no-console": 1, "eqeqeq": 1}}
-- src/MODULE.js --
«exports.NAME = (n) => console.log(n == NUMBER);
»
-- src/platform.js --
exports.number = (train) => {
  const side = 1;
  side = train.side;
  return platfrom + side;
};
-- src/kiosk.js --
exports.pay = () => { await charge(); };
""",
        "src/platform.js\n3:3\n'side' is constant\n4:10\n'platfrom' is not defined",
        "src/kiosk.js\nParsing error: Unexpected token charge",
        "3 errors, 500 warnings",
    ),
    TRANSIT.case(
        "webpack",
        "npm run build",
        NODE
        + """
-- webpack.config.js --
module.exports = { mode: 'development', stats: { modulesSpace: 300 } };
-- src/index.js --
import 'rxjs';
import './board.js';
import './widgets/Clock';
import * as api from './api';
«api.NAME?.();
»
-- src/api.js --
export const version = 2;
-- src/board.js --
export const Board = () => <ul />;
""",
        """./src/board.js 1:27
        Module parse failed: Unexpected token (1:27)
        You may need an appropriate loader to handle this file type""",
        "./src/index.js 3:0\nCan't resolve './widgets/Clock'",
        "compiled with 2 errors",
    ),
    TRANSIT.case(
        "node-json-logs",
        "node seed.js",
        """
-- seed.js --
const log = (level, msg, more) => console.log(JSON.stringify({ level, time: Date.now(), msg, ...more }));
function attach(stop) {
  try { return BigInt(stop.parent); }
  catch (cause) { throw new Error(`stop ${stop.id} has no usable parent`, { cause }); }
}
«log('info', 'table seeded', { table: 'NAME', rows: NUMBER, errors: 0 });
»log('error', 'lookup table is empty', { table: 'stations', hint: 'run seed-stations first' });
«log('info', 'index built', { index: 'NAME_idx', ms: NUMBER });
»attach({ id: 4411, parent: 'n/a' });
""",
        "lookup table is empty\nrun seed-stations first",
        "stop 4411 has no usable parent\nCannot convert n/a to a BigInt\nseed.js:@{BigInt}\nseed.js:@{id: 4411}",
    ),
]

COMPILED_CASES = [
    TRANSIT.case(
        "go-race",
        "go test -race -v .",
        """
-- go.mod --
module transit
go 1.19
-- all_test.go --
package transit
import "testing"
«func Test_NAME(t *testing.T) { t.Run("weekday", func(t *testing.T) { t.Log("took NUMBER attempts") }) }
»
-- counter.go --
package transit
var boarded int
func Board(done chan bool) {
    boarded++
    done <- true
}
func Total() int { return boarded }
-- counter_test.go --
package transit
import ("fmt"; "testing"; "time")
func TestBoardsAtOnce(t *testing.T) {
    done := make(chan bool, 1)
    go Board(done)
    time.Sleep(50 * time.Millisecond)
    t.Log(Total())
    <-done
}
func ExampleTotal() {
    fmt.Println(Total(), "passengers")
    // Output: 1 passenger aboard
}
""",
        """TestBoardsAtOnce
        DATA RACE
        counter.go:@{boarded++}
        counter_test.go:@{t.Log(Total}""",
        "ExampleTotal\n1 passengers\n1 passenger aboard",
    ),
    TRANSIT.case(
        "go-json",
        "go test -json ./...",
        """
-- go.mod --
module transit
go 1.19
-- plan/all_test.go --
package plan
import "testing"
«func Test_NAME(t *testing.T) {}
»
-- plan/fare_test.go --
package plan
import "testing"
func TestChildFare(t *testing.T) { t.Fatalf("Fare(age 6) = 290, want 145") }
-- zone/zone_test.go --
package zone
import "testing"
func TestOuterRing(t *testing.T) { t.Errorf("stop Airport lies in no zone") }
""",
        "TestChildFare\nfare_test.go:3: Fare(age 6) = 290, want 145",
        "TestOuterRing\nzone_test.go:3: stop Airport lies in no zone",
    ),
    TRANSIT.case(
        "cargo-all-targets",
        "cargo test --no-fail-fast -- --nocapture --test-threads 1",
        """
-- Cargo.toml --
[package]
name = "transit"
version = "0.3.0"
edition = "2021"
-- src/lib.rs --
/// ```
/// assert_eq!(transit::wait("9", 3), 6);
/// ```
pub fn wait(leaves: u32, now: u32) -> u32 {
    leaves - now
}
-- tests/bulk.rs --
«#[test] fn NAME() { eprintln!("[DEBUG transit::MODULE] pool has NUMBER idle connections, last error: None"); }
»
-- tests/waiting.rs --
#[test] fn missed_tram() { transit::wait(3, 9); }
#[test] fn reads_feed() -> Result<(), std::io::Error> { std::fs::read("feed.pb").map(drop) }
#[test] #[should_panic(expected = "closed")] fn closed_stop() { panic!("stop is unknown") }
""",
        "missed_tram\nattempt to subtract with overflow\nsrc/lib.rs:@{leaves - now}",
        'reads_feed\nkind: NotFound, message: "No such file or directory"',
        'closed_stop\npanic did not contain expected string\n"stop is unknown"\nexpected substring: "closed"',
        "src/lib.rs - wait (line 1)\nmismatched types\nexpected `u32`, found `&str`",
        "2 targets failed",
    ),
    TRANSIT.case(
        "ctest-sanitizers",
        "cmake -B out -G Ninja && ninja -C out && ctest --test-dir out --output-on-failure",
        """
-- CMakeLists.txt --
cmake_minimum_required(VERSION 3.20)
project(transit C)
enable_testing()
add_compile_options(-g -fsanitize=address)
add_link_options(-fsanitize=address)
add_executable(queue queue.c)
add_test(queue_reuses_nodes queue)
«add_test(NAME true)
»add_test(timetable_is_current cmake -E cat timetable.bin)
-- queue.c --
#include <stdlib.h>
static void pop(int *node) {
    free(node);
}
int main(void) {
    int *node = malloc(sizeof *node);
    pop(node);
    return *node;
}
""",
        """queue_reuses_nodes
        heap-use-after-free
        queue.c:@{return *node}
        freed by thread T0 here:
        queue.c:@{free(node)}
        queue.c:@{malloc(}""",
        "timetable_is_current\ntimetable.bin: no such file or directory",
        "2 tests failed out of 252",
    ),
    TRANSIT.case(
        "meson-werror",
        "meson setup out && ninja -C out -k 0",
        """
-- meson.build --
project('transit', 'c', default_options: ['c_args=-Werror=format -Wconversion'])
library('transit', run_command('sh', '-c', 'echo *.c', check: true).stdout().split())
-- MODULE.c --
«short NAME(long metres) { return metres / NUMBER; }
»
-- wire.h --
struct packet { char kind; int trip; };
#define FITS(type, size) _Static_assert(sizeof(type) == size, "the wire format has changed")
int send_packet(const struct packet *packet);
-- modem.c --
#include "wire.h"
FITS(struct packet, 5);
long send_packet(struct packet packet) { return packet.trip; }
-- display.c --
#include <stdio.h>
void show(long trip) { printf("%s", trip); }
""",
        'static assertion failed: "the wire format has changed"\nmodem.c:2:1: note: in expansion of macro',
        "modem.c:3\nconflicting types for ‘send_packet’\nwire.h:3:5: note: previous declaration of ‘send_packet’",
        "display.c:2\nformat ‘%s’ expects argument of type ‘char *’, but argument 2 has type ‘long int’",
    ),
    TRANSIT.case(
        "automake-check",
        "autoreconf -i && ./configure && make check VERBOSE=1",
        """
-- configure.ac --
AC_INIT([transit], [2.1])
AM_INIT_AUTOMAKE([foreign])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
-- Makefile.am --
SH_LOG_COMPILER = sh
TEST_EXTENSIONS = .sh
TESTS = timetable.sh «NAME.sh »
«NAME.sh: ; echo true >$@
»
-- timetable.sh --
seq -f 'trip %g on time' 200 >expected
sed 's/trip 140 on time/trip 140 cancelled/' expected | diff -u expected -
""",
        "FAIL: timetable\n-trip 140 on time\n+trip 140 cancelled",
        "# FAIL:  1",
    ),
    TRANSIT.case(
        "ant-javac",
        "ant compile",
        """
-- build.xml --
<project><target name="compile"><mkdir dir="out"/>
<javac srcdir="src" destdir="out" includeantruntime="false"><compilerarg value="-Xlint:all"/></javac>
</target></project>
-- src/TITLE.java --
class TITLE {
«    java.util.List NAME() { return null; }
»}
-- src/Planner.java --
import java.util.*;
class Planner implements Comparable<Planner> {
    void plan(List<String> stops) {
        stops.add(4.5);
        stops.frist();
    }
}
""",
        "Planner.java:2\nPlanner is not abstract and does not override abstract method compareTo(Planner)",
        "Planner.java:@{add(4.5)}\ndouble cannot be converted to String",
        "Planner.java:@{frist}\ncannot find symbol\nmethod frist()\nvariable stops of type List<String>",
        "3 errors",
    ),
    TRANSIT.case(
        "maven-initialiser",
        "mvn -o test",
        f"-- pom.xml --\n{POM}"
        + """
-- src/main/java/Network.java --
public class Network {
    static final java.time.ZoneId ZONE = java.time.ZoneId.of("Europe/Viena");
    static void open() {}
}
-- src/test/java/TITLETest.java --
public class TITLETest {
«    @org.junit.Test public void NAME() { if (NUMBER % 4 == 0) Network.open(); }
»}
-- src/test/java/SeatsTest.java --
public class SeatsTest {
    @org.junit.Test public void countsPerCar() {
        org.junit.Assert.assertArrayEquals("seats per car", new int[] {40, 52, 40}, new int[] {40, 48, 40});
    }
}
""",
        "Unknown time-zone ID: Europe/Viena\nNetwork.java:2\nCould not initialize class Network",
        """SeatsTest.countsPerCar
        seats per car: arrays first differed at element [1]; expected:<52> but was:<48>""",
        "Tests run: 251, Failures: 1, Errors: 60",
    ),
]

SCRIPT_CASES = [
    TRANSIT.case(
        "phpunit",
        "phpunit --testdox tests",
        """
-- tests/TITLETest.php --
<?php
class TITLETest extends PHPUnit\\Framework\\TestCase {
«    function test_NAME_when_the_feed_is_stale() { $this->assertTrue(true); }
»}
-- src/fares.php --
<?php
function fare(int $zones): int { return $zones * 145; }
function bands($odd) { return array_map(fn ($i) => $i === $odd ? 'peak' : "band $i", range(0, 60)); }
-- tests/FareTest.php --
<?php
require 'src/fares.php';
class FareTest extends PHPUnit\\Framework\\TestCase {
    function testZonesFromForm() { fare('two'); }
    function testBands() { $this->assertSame(bands(-1), bands(38)); }
}
""",
        "Zones from form\nArgument #1 ($zones) must be of type int, string given\nsrc/fares.php:2",
        "Bands\n-    38 => 'band 38'\n+    38 => 'peak'\ntests/FareTest.php:5",
        "Errors: 1, Failures: 1",
    ),
    TRANSIT.case(
        "rake-minitest",
        "rake test TESTOPTS=-v",
        """
-- Rakefile --
require 'rake/testtask'
Rake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }
-- test/MODULE_test.rb --
require 'minitest/autorun'
class TITLETest < Minitest::Test
«  def test_NAME = NUMBER % 8 == 0 ? skip('needs the staging feed') : pass
»end
-- lib/shift.rb --
class Shift
  def hours = @ends - @starts
  def summary = { driver: 'Okafor', depot: 'North', breaks: [30, 15], night: false }
end
-- test/shift_test.rb --
require 'minitest/autorun'
require 'shift'
class ShiftTest < Minitest::Test
  def test_hours = Shift.new.hours
  def test_summary = assert_equal(Shift.new.summary.merge(breaks: [30, 20]), Shift.new.summary)
end
""",
        "ShiftTest#test_hours\nundefined method `-' for nil\nlib/shift.rb:2",
        "ShiftTest#test_summary\nshift_test.rb:5\n:breaks=>[30, 20]\n:breaks=>[30, 15]",
        "1 failures, 1 errors",
    ),
    TRANSIT.case(
        "prove-deeply",
        "prove -lv t",
        """
-- t/MODULE.t --
use Test::More;
«subtest NAME => sub { plan tests => 1; ok 1, 'is handled' };
»TODO: { local $TODO = 'summer time'; is 1, 2, 'MODULE across a clock change' }
done_testing;
-- t/lines.t --
use Test::More tests => 3;
is_deeply +{ U1 => [qw(Zoo Park)] }, { U1 => [qw(Zoo Parc)] }, 'stops of each line';
Lines->reload;
""",
        "stops of each line\nt/lines.t line 2\n$got->{U1}[1] = 'Park'\n$expected->{U1}[1] = 'Parc'",
        """Can't locate object method "reload" via package "Lines"
        t/lines.t line 3
        You planned 3 tests but ran 1""",
    ),
    TRANSIT.case(
        "shell-trace",
        "bash -x release.sh",
        """
-- release.sh --
set -euo pipefail
trap 'for page in stage/*; do rm -v "$page"; done' EXIT
mkdir stage
«echo NUMBER >stage/NAME.html
gzip -v stage/NAME.html
»version=$(cat VERSION)
tar -czf "transit-$version.tgz" stage assets/fonts
-- VERSION --
2.1.0
""",
        """tar -czf transit-2.1.0.tgz stage assets/fonts
        tar: assets/fonts: Cannot stat: No such file or directory""",
    ),
    TRANSIT.case(
        "sqlite-script",
        "sqlite3 -echo transit.db < schema.sql",
        """
-- schema.sql --
«CREATE TABLE NAME (id INTEGER PRIMARY KEY, seats INTEGER CHECK (seats > 0), error TEXT NOT NULL DEFAULT '');
»ALTER TABLE tram_loads_night ADD COLUMN seats INTEGER;
«INSERT INTO NAME (seats) VALUES (NUMBER);
»INSERT INTO ferry_merges_late (seats) VALUES (0);
«ANALYZE NAME;
»
""",
        "near line @{ALTER TABLE}: duplicate column name: seats",
        "near line @{VALUES (0)}: CHECK constraint failed: seats > 0",
    ),
    TRANSIT.case(
        "git-rebase",
        "sh history.sh >/dev/null && git rebase main",
        """
-- history.sh --
git init -qb main && git config user.name Dev && git config user.email dev@example.org
echo 10 >headway.txt && echo A >zones.txt && git add . && git commit -m Start && git branch night
echo 12 >headway.txt && git rm zones.txt && git commit -am 'Thin the service' && git checkout -q night
«echo NUMBER >NAME.txt && git add . && git commit -m 'Add NAME'
»echo 30 >headway.txt && echo B >zones.txt && git commit -am 'Run night trams'
git checkout -q main && git cherry-pick night~251..night~1 && git checkout -q night
""",
        "Merge conflict in headway.txt",
        "CONFLICT (modify/delete): zones.txt deleted in HEAD and modified in",
        "error: could not apply\nRun night trams",
    ),
    TRANSIT.case(
        "chained-linters",
        "yamllint -f standard . ; shellcheck -S error *.sh",
        """
-- MODULE.yaml --
«NAME: yes
»
-- deploy.yaml --
---
replicas: 2
image: transit
replicas: 3
-- hosts.yaml --
---
north:
  - a
 south: b
-- restart.sh --
#!/bin/sh
for unit in api feed; do
  echo "$unit"
""",
        'deploy.yaml\n4:1\nduplication of key "replicas" in mapping',
        "hosts.yaml\n4:2\nsyntax error: expected <block end>, but found '<block mapping start>'",
        "restart.sh line 2\nCouldn't find 'done' for this 'do'",
    ),
]

CASES = [*PYTHON_CASES, *NODE_CASES, *COMPILED_CASES, *SCRIPT_CASES]
