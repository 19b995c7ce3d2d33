"""Failures too long to be shown whole, with every fact that is needed to mend them. These are for tuning."""

from .archives import Subject
from .generated import ACTIONS, MODULES
from .languages import POM

SHOP = Subject(MODULES, ACTIONS)

PYTEST = """
-- conftest.py --
-- shop/__init__.py --
-- shop/MODULE.py --
import warnings
«
def NAME(n: int) -> int:
    if NUMBER % 3 == 0:
        warnings.warn("NAME will take a Decimal in 3.0", DeprecationWarning)
    return n * NUMBER
»
-- tests/test_MODULE.py --
from shop import MODULE
«
def test_NAME_is_right():
    assert MODULE.NAME(10) == NUMBER0
»
"""
JEST = """
-- package.json --
{"name": "shop", "scripts": {"test": "jest --verbose"}}
-- src/MODULE.js --
«exports.NAME = (n) => {
  if (NUMBER % 3 === 0) console.warn('NAME: amounts as numbers are deprecated');
  return n * NUMBER;
};
»
-- test/MODULE.test.js --
const MODULE = require('../src/MODULE');
«test('NAME is right', () => expect(MODULE.NAME(10)).toBe(NUMBER0));
»
"""
GO = """
-- go.mod --
module shop
go 1.19
-- MODULE/bulk_test.go --
package MODULE
import ("log"; "testing")
«func Test_NAME(t *testing.T) { log.Printf("cache miss for NAME, retrying in %dms", NUMBER) }
»
"""
RUST = """
-- Cargo.toml --
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
-- src/bulk.rs --
«pub fn NAME(n: i64) -> i64 { n * NUMBER }
#[test]
fn NAME_is_right() { assert_eq!(NAME(10), NUMBER0); }
»
"""
WARNED_C = """
-- src/MODULE.c --
«int NAME(int n, unsigned limit) { return n < limit ? n * NUMBER : 0; }
»
"""

CASES = [
    SHOP.case(
        "pytest-deep-diffs",
        "pytest -vv",
        PYTEST
        + r"""
-- shop/export.py --
def order(lines):
    return {"id": 7, "lines": [{"sku": f"A{i}", "unit": "box" if i == 61 else "each"} for i in range(lines)]}

def statement(days):
    return "\n".join(f"day {d}: balance {1000 + d * 7 - (d == 143)}" for d in range(days))
-- tests/test_export.py --
from shop import export

def test_order_lists_every_line():
    assert export.order(90) == {"id": 7, "lines": [{"sku": f"A{i}", "unit": "each"} for i in range(90)]}

def test_statement_text():
    expected = "\n".join(f"day {d}: balance {1000 + d * 7}" for d in range(200))
    assert export.statement(200) == expected
""",
        """test_order_lists_every_line
        -             'unit': 'each',
        +             'unit': 'box',
        tests/test_export.py:@{export.order(90)}""",
        """test_statement_text
        - day 143: balance 2001
        + day 143: balance 2000
        tests/test_export.py:@{export.statement(200)}""",
        "2 failed, 240 passed",
    ),
    SHOP.case(
        "pytest-shared-fixture",
        "pytest",
        PYTEST
        + """
-- shop/db.py --
import sqlite3

def connect():
    db = sqlite3.connect(":memory:")
    db.execute("create table customers (id integer, name text)")
    return db

def seed(db):
    db.execute("insert into customers (id, name, region) values (1, 'Ada', 'north')")
-- tests/test_customers.py --
import pytest
from shop import db

@pytest.fixture
def store():
    connection = db.connect()
    db.seed(connection)
    return connection

@pytest.mark.parametrize("customer", range(45))
def test_customer_is_found(store, customer):
    assert store.execute("select 1").fetchone()

def test_discount_rounds_half_up():
    assert round(2.675, 2) == 2.68
""",
        """sqlite3.OperationalError: table customers has no column named region
        shop/db.py:@{insert into}
        tests/test_customers.py:@{db.seed(}""",
        """test_discount_rounds_half_up
        assert 2.67 == 2.68
        tests/test_customers.py:@{round(2.675}""",
        "1 failed, 240 passed\n45 errors",
    ),
    SHOP.case(
        "pytest-prints-and-causes",
        "git init -q && git add . && git status --short && pytest -v",
        PYTEST
        + """
-- shop/feed.py --
import json

class FeedError(Exception):
    pass

def load(text):
    try:
        return json.loads(text)
    except ValueError as error:
        raise FeedError("the supplier's feed could not be read") from error

def sync(rows):
    refused = [row for row in rows if row["weight"] <= 0]
    for row in refused:
        print(f"refused {row['sku']}: weight is {row['weight']}")
    return not refused
-- tests/test_feed.py --
from shop import feed

def test_feed_with_trailing_comma():
    assert feed.load('{"sku": "A1",}')

def test_sync_takes_all_rows():
    assert feed.sync([{"sku": f"B{i}", "weight": abs(i - 17)} for i in range(40)])
""",
        """test_feed_with_trailing_comma
        Expecting property name enclosed in double quotes: line 1 column 14 (char 13)
        FeedError: the supplier's feed could not be read
        shop/feed.py:@{json.loads}
        tests/test_feed.py:@{feed.load(}""",
        """test_sync_takes_all_rows
        refused B17: weight is 0
        tests/test_feed.py:@{feed.sync(}""",
        "2 failed, 240 passed",
    ),
    SHOP.case(
        "unittest-diffs",
        "python -m unittest -v",
        """
-- test_MODULE.py --
import unittest
class TITLETest(unittest.TestCase):
«    def test_NAME(self):
        self.assertEqual(NUMBER, NUMBER)
»
-- rates.py --
def table():
    return {f"zone{i:02}": {"base": i * 5, "express": i * 9 + (i == 44)} for i in range(70)}

def vat(country):
    return {"de": 19, "fr": 20, "nl": 21}[country]
-- test_rates.py --
import unittest
import rates

class RatesTest(unittest.TestCase):
    maxDiff = None

    def test_table(self):
        self.assertEqual(rates.table(), {f"zone{i:02}": {"base": i * 5, "express": i * 9} for i in range(70)})

    def test_vat(self):
        for country in ("de", "fr", "pt", "nl"):
            with self.subTest(country=country):
                self.assertGreater(rates.vat(country), 0)
""",
        """RatesTest.test_table
        -  'zone44': {'base': 220, 'express': 397},
        +  'zone44': {'base': 220, 'express': 396},
        test_rates.py", line @{rates.table()}""",
        """RatesTest.test_vat) (country='pt')
        KeyError: 'pt'
        rates.py", line @{"de": 19}, in vat""",
        "FAILED (failures=1, errors=1)",
    ),
    SHOP.case(
        "jest-diffs",
        "npm test",
        JEST
        + """
-- src/cart.js --
exports.rows = (n) => Array.from({ length: n }, (_, id) => ({ id, state: id === 83 ? 'held' : 'open', tax: 19 }));
exports.checkout = (pay) => pay({ amount: 1250, currency: 'eur', capture: true });
-- test/cart.test.js --
const cart = require('../src/cart');
describe('cart', () => {
  test('lists its rows', () => {
    expect(cart.rows(120)).toEqual(Array.from({ length: 120 }, (_, id) => ({ id, state: 'open', tax: 19 })));
  });
  test('charges in upper-case currency', () => {
    const pay = jest.fn();
    cart.checkout(pay);
    expect(pay).toHaveBeenCalledWith({ amount: 1250, currency: 'EUR', capture: true });
  });
});
""",
        """lists its rows
        -     "state": "open",
        +     "state": "held",
        "id": 83,
        test/cart.test.js:@{cart.rows(120)}""",
        """charges in upper-case currency
        -   "currency": "EUR",
        +   "currency": "eur",
        test/cart.test.js:@{toHaveBeenCalledWith}""",
        "2 failed, 240 passed, 242 total",
    ),
    SHOP.case(
        "jest-shared-cause",
        "jest",
        JEST
        + """
-- src/mailer.js --
const templates = require('./templates/index');
-- test/mailer.test.js --
require('../src/mailer');
test('sends', () => {});
-- src/session.js --
exports.owner = (session) => session.user.profile.name;
-- test/session.test.js --
const { owner } = require('../src/session');
test.each([...Array(35).keys()])('session %i has an owner', (id) => {
  expect(owner({ user: { id } })).toBeDefined();
});
test('refreshes the token', () => new Promise(() => {}), 200);
""",
        """test/mailer.test.js
        Cannot find module './templates/index' from 'src/mailer.js'""",
        """TypeError: Cannot read properties of undefined (reading 'name')
        src/session.js:1""",
        """refreshes the token
        Exceeded timeout of 200 ms for a test.
        test/session.test.js:@{refreshes the token}""",
        "36 failed, 240 passed, 276 total",
    ),
    SHOP.case(
        "vitest-rejection",
        "vitest run --globals --no-isolate --reporter=verbose",
        JEST
        + """
-- src/queue.mjs --
export async function flush(queue) {
  throw new Error(`queue ${queue} was closed before its flush`);
}
export const settings = () => Object.fromEntries([...Array(80).keys()].map((i) => [`limit${i}`, i === 52 ? '52' : i]));
-- test/queue.test.mjs --
import { flush, settings } from '../src/queue.mjs';
test('flushes in the background', async () => {
  flush('orders');
  await new Promise((done) => setTimeout(done, 20));
});
test('reads limits as numbers', () => {
  expect(settings()).toEqual(Object.fromEntries([...Array(80).keys()].map((i) => [`limit${i}`, i])));
});
""",
        """Unhandled Rejection
        Error: queue orders was closed before its flush
        src/queue.mjs:@{throw new Error}""",
        """reads limits as numbers
        -   "limit52": 52,
        +   "limit52": "52",
        test/queue.test.mjs:@{expect(settings())}""",
        "1 failed | 241 passed (242)",
    ),
    SHOP.case(
        "mocha-hook",
        "mocha",
        """
-- package.json --
{"name": "shop"}
-- test/MODULE.js --
describe('MODULE', () => {
«  it('NAME is right', () => console.log('GET /api/MODULE/NAME 200 NUMBER ms - error_count=0'));
»});
-- src/search.js --
exports.open = (config) => new URL(config.index);
exports.facets = () => [...Array(60).keys()].map((i) => ({ name: `facet${i}`, count: i === 41 ? 0 : i }));
-- test/search.js --
const { expect } = require('chai');
const search = require('../src/search');
describe('search index', () => {
  before('open the index', () => search.open({ index: 'products.idx' }));
  it('finds', () => {});
});
describe('facets', () => {
  it('counts each facet', () => {
    expect(search.facets()).to.deep.equal([...Array(60).keys()].map((i) => ({ name: `facet${i}`, count: i })));
  });
});
""",
        """"before all" hook: open the index
        TypeError: Invalid URL
        src/search.js:1""",
        """counts each facet
        -    "count": 0
        +    "count": 41
        test/search.js:@{search.facets()}""",
        "2 failing",
    ),
    SHOP.case(
        "node-test-tap",
        "node --test --test-reporter=tap",
        """
-- test/MODULE.js --
const { test } = require('node:test');
«test('NAME is right', () => {});
»
-- src/dates.js --
exports.due = (text) => new Date(text).toISOString();
exports.terms = () => ({ net: 30, reminders: [7, 14, 28], fee: { kind: 'flat', cents: 500 } });
-- test/dates.js --
const { test } = require('node:test');
const assert = require('node:assert');
const dates = require('../src/dates');
test('reads a German date', () => dates.due('31.01.2024'));
test('has the default terms', () => {
  assert.deepStrictEqual(dates.terms(), { net: 30, reminders: [7, 14, 21], fee: { kind: 'flat', cents: 500 } });
});
""",
        "reads a German date\nInvalid time value\nsrc/dates.js:1",
        "has the default terms\n+     28\n-     21\ntest/dates.js:@{deepStrictEqual}",
        "# fail 2",
    ),
    SHOP.case(
        "go-logs-and-panic",
        "go test -v ./...",
        GO
        + r"""
-- coupon/code_test.go --
package coupon
import ("strings"; "testing")
func TestNormalise(t *testing.T) {
    for name, c := range map[string][2]string{"upper": {"ab", "AB"}, "spaces": {" ab ", "AB"}} {
        t.Run(name, func(t *testing.T) {
            t.Logf("normalising %q with the legacy table", c[0])
            if got := strings.ToUpper(c[0]); got != c[1] {
                t.Errorf("wrong code:\n got: %q\nwant: %q", got, c[1])
            }
        })
    }
}
-- refund/book.go --
package refund
type Book struct{ open map[string]int }
func (b *Book) Add(id string) {
    b.open[id]++
}
-- refund/refund_test.go --
package refund
import "testing"
func TestBookAdds(t *testing.T) {
    new(Book).Add("r1")
}
""",
        '''TestNormalise/spaces
        normalising " ab " with the legacy table
        code_test.go:@{wrong code}: wrong code:
        got: " AB "
        want: "AB"''',
        """TestBookAdds
        panic: assignment to entry in nil map
        refund/book.go:@{b.open[id]}
        refund/refund_test.go:@{new(Book)}""",
    ),
    SHOP.case(
        "go-timeout-and-build",
        "go test -timeout 2s ./...",
        GO
        + """
-- payout/pool.go --
package payout
func Drain(jobs chan int) {
    for range jobs {
    }
}
-- payout/pool_test.go --
package payout
import ("testing"; "time")
func TestDrainEnds(t *testing.T) {
    for i := 0; i < 150; i++ { go func() { time.Sleep(time.Hour) }() }
    Drain(make(chan int))
}
-- tariff/tariff.go --
package tariff
func rate(zone string, kilos float64) int { return len(zone) }
func Quote() int { return rate("north") }
""",
        """panic: test timed out after 2s
        TestDrainEnds
        payout/pool.go:@{range jobs}
        payout/pool_test.go:@{Drain(make}""",
        """tariff/tariff.go:@{func Quote}
        not enough arguments in call to rate
        have (string)
        want (string, float64)""",
    ),
    SHOP.case(
        "cargo-test-backtraces",
        "RUST_BACKTRACE=1 cargo test",
        RUST
        + """
-- src/lib.rs --
pub mod bulk;
pub mod price;
-- src/price.rs --
#[derive(Debug, PartialEq)]
pub struct Price { cents: i64, taxed: bool }
pub fn parse(text: &str) -> Price {
    Price { cents: text.parse().unwrap(), taxed: false }
}
#[test]
fn reads_decimals() {
    println!("reading the row {:?}", "12.50");
    parse("12.50");
}
#[test]
fn prices_are_taxed() {
    assert_eq!(parse("1250"), Price { cents: 1250, taxed: true }, "gross prices since 2.0");
}
""",
        """price::reads_decimals
        reading the row "12.50"
        called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }
        src/price.rs:@{text.parse()}""",
        """price::prices_are_taxed
        gross prices since 2.0
        left: Price { cents: 1250, taxed: false }
        right: Price { cents: 1250, taxed: true }
        src/price.rs:@{gross prices}""",
        "240 passed; 2 failed",
    ),
    SHOP.case(
        "cargo-build-notes",
        "cargo build",
        RUST
        + """
-- src/bulk.rs --
«pub fn NAME(n: i64) -> i64 { let before = n; n * NUMBER }
»
-- src/lib.rs --
pub mod bulk;
pub mod orders;
-- src/orders.rs --
pub struct Order { pub id: u32 }
fn archive(orders: Vec<Order>) -> usize { orders.len() }
pub fn close(orders: Vec<Order>) -> usize {
    let done = archive(orders);
    done + orders.len()
}
pub fn grow(ids: &mut Vec<u32>) -> u32 {
    let first = &ids[0];
    ids.push(1);
    *first
}
""",
        """error[E0382]: borrow of moved value: `orders`
        src/orders.rs:@{done + orders}
        let done = archive(orders);
        value moved here
        consider changing this parameter type in function `archive` to borrow instead""",
        """error[E0502]: cannot borrow `*ids` as mutable because it is also borrowed as immutable
        src/orders.rs:@{ids.push}
        let first = &ids[0];
        immutable borrow later used here""",
        "due to 2 previous errors",
    ),
    SHOP.case(
        "make-templates",
        "make -k",
        WARNED_C
        + """
-- Makefile --
CFLAGS = -Wall -Wextra
all: $(patsubst %.c,%.o,$(wildcard src/[a-l]*.c)) src/index.o src/label.o
-- src/index.cpp --
#include <set>
struct Sku { int code; };
void remember(std::set<Sku> &seen) {
    seen.insert(Sku{4});
}
-- src/label.cpp --
void print_label(const char *text, int copies);
void ship() { print_label("fragile"); }
""",
        """no match for ‘operator<’ (operand types are ‘const Sku’ and ‘const Sku’)
        src/index.cpp:@{seen.insert}
        src/index.o] Error 1""",
        """too few arguments to function ‘void print_label(const char*, int)’
        src/label.cpp:2
        src/label.cpp:1:6: note: declared here
        src/label.o] Error 1""",
    ),
    SHOP.case(
        "cmake-link",
        "cmake -B build && cmake --build build",
        WARNED_C
        + """
-- CMakeLists.txt --
cmake_minimum_required(VERSION 3.20)
project(shop C)
add_compile_options(-Wextra -g)
file(GLOB sources src/*.c)
add_executable(till ${sources})
-- src/main.c --
#include <math.h>
int open_drawer(int);
int retries = 3;
int main(int count, char **words) {
    return open_drawer(count) + pow(count, 1.5) + !words;
}
-- src/net.c --
int retries = 5;
""",
        "undefined reference to `open_drawer'\nsrc/main.c:@{return open_drawer}",
        "undefined reference to `pow'",
        "multiple definition of `retries'\nsrc/net.c:1\nsrc/main.c:@{retries = 3}: first defined here",
        "till] Error 1",
    ),
    SHOP.case(
        "googletest-diff",
        "g++ -o tests tests.cpp -lgtest -lgtest_main && ./tests",
        r"""
-- tests.cpp --
#include <gtest/gtest.h>
std::string receipt(int odd) {
    std::string text;
    for (int i = 0; i < 40; i++) text += "item " + std::to_string(i) + (i == odd ? " void\n" : " paid\n");
    return text;
}
TEST(Receipt, ListsItems) { EXPECT_EQ(receipt(27), receipt(-1)); }
TEST(Receipt, Rounds) { EXPECT_NEAR(10.0 / 3, 3.5, 0.01) << "a third of the bill"; }
TEST(Receipt, FindsTill) { std::vector<int>{1, 2}.at(5); }
«TEST(MODULE, NAME) {}
»
""",
        "Receipt.ListsItems\ntests.cpp:@{ListsItems}\n-item 27 void\n+item 27 paid",
        """Receipt.Rounds
        tests.cpp:@{EXPECT_NEAR}
        The difference between 10.0 / 3 and 3.5 is 0.16666666666666652, which exceeds 0.01
        a third of the bill""",
        "Receipt.FindsTill\nvector::_M_range_check: __n (which is 5) >= this->size() (which is 2)",
        "3 FAILED TESTS",
    ),
    SHOP.case(
        "maven-caused-by",
        "mvn -o -B test",
        f"-- pom.xml --\n{POM}"
        + """
-- src/test/java/shop/TITLETest.java --
package shop;
public class TITLETest {
«    @org.junit.Test public void NAME() { java.util.logging.Logger.getGlobal().info("opened a session for NAME"); }
»}
-- src/main/java/shop/Settings.java --
package shop;
public class Settings {
    static int port(String text) {
        return Integer.parseInt(text);
    }
    static int load() {
        try { return port("80 80"); }
        catch (RuntimeException e) { throw new IllegalStateException("shop.properties is not valid", e); }
    }
}
-- src/test/java/shop/SettingsTest.java --
package shop;
public class SettingsTest {
    @org.junit.Test public void loads() { Settings.load(); }
    @org.junit.Test public void greets() { org.junit.Assert.assertEquals("Dear Ms Roe", "Dear Mr Roe"); }
}
""",
        """SettingsTest.loads
        IllegalStateException: shop.properties is not valid
        NumberFormatException: For input string: "80 80"
        Settings.java:@{parseInt}
        Settings.java:@{throw new Illegal}""",
        "SettingsTest.greets\nexpected:<Dear M[s] Roe> but was:<Dear M[r] Roe>",
        "Tests run: 242, Failures: 1, Errors: 1",
    ),
    SHOP.case(
        "mypy-pretty",
        "mypy --pretty shop",
        """
-- shop/__init__.py --
-- shop/money.py --
def rounded(amount: int, places: int) -> int:
    return amount
-- shop/MODULE/__init__.py --
from shop.money import rounded
«def NAME() -> int:
    return rounded(NUMBER)
»
-- shop/ledger/store.py --
class Store:
    def find(self, key: str, default: int = 0) -> int:
        return default

class Cached(Store):
    def find(self, key: bytes) -> int:
        return 0

def totals(rows: dict[str, list[tuple[int, str]]]) -> None: ...

def report(rows: dict[str, list[tuple[str, int]]]) -> None:
    totals(rows)
""",
        'Missing positional argument "places" in',
        """shop/ledger/store.py:@{key: bytes}
        Signature of "find" incompatible with supertype
        def find(self, key: str, default: int = ...) -> int
        def find(self, key: bytes) -> int""",
        """shop/ledger/store.py:@{    totals(rows)}
        Argument 1 to "totals" has incompatible type
        "dict[str, list[tuple[str, int]]]"; expected "dict[str, list[tuple[int, str]]]\"""",
        "Found 242 errors in 13 files",
    ),
    SHOP.case(
        "tsc-nested-types",
        "tsc -p .",
        """
-- tsconfig.json --
{"compilerOptions": {"strict": true, "noEmit": true, "lib": ["es2020"], "types": []}}
-- src/money.ts --
export interface Money { minorUnits: number }
-- src/MODULE.ts --
import { Money } from './money';
«export const NAME = (money: Money) => money.cents * NUMBER;
»
-- src/orders.ts --
interface Order { buyer: { address: { zip: string } } }
const draft = { buyer: { address: { zip: 10115 } } };
export const order: Order = draft;
export const first = (ids?: number[]) => ids[0];
""",
        "error TS2339: Property 'cents' does not exist on type 'Money'.",
        """src/orders.ts(3,14)
        is not assignable to type 'Order'.
        The types of 'buyer.address.zip' are incompatible between these types.
        Type 'number' is not assignable to type 'string'.""",
        "src/orders.ts(4,\n'ids' is possibly 'undefined'.",
    ),
    SHOP.case(
        "rspec-diff",
        "rspec -fd",
        r"""
-- spec/MODULE_spec.rb --
RSpec.describe 'TITLE' do
«  it('NAME is right') { warn 'DEPRECATION WARNING: NAME with an Integer will raise an error in 8.0' }
»end
-- lib/letter.rb --
module Letter
  def self.body = (1..50).map { |i| "Clause #{i} #{i == 33 ? 'is waived' : 'applies'}" }.join("\n")
  def self.greeting(person) = "Dear #{person.fetch(:surname)}"
end
-- spec/letter_spec.rb --
require 'letter'
RSpec.describe Letter do
  it('has every clause') { expect(Letter.body).to eq((1..50).map { |i| "Clause #{i} applies" }.join("\n")) }
  it('greets by name') { Letter.greeting(name: 'Roe') }
end
""",
        "Letter has every clause\n-Clause 33 applies\n+Clause 33 is waived\nspec/letter_spec.rb:3",
        "Letter greets by name\nkey not found: :surname\nlib/letter.rb:3",
        "242 examples, 2 failures",
    ),
    SHOP.case(
        "pip-extension",
        "pip install --no-build-isolation --no-index --target site .",
        WARNED_C
        + """
-- setup.py --
from glob import glob
from setuptools import Extension, setup
setup(name="shop", version="1.0", ext_modules=[Extension("shop._fast", sorted(glob("src/*.c")))])
-- src/zbar.c --
#include <zbar/decoder.h>
""",
        """src/zbar.c:1:10: fatal error: zbar/decoder.h: No such file or directory
        Failed building wheel for shop""",
    ),
    SHOP.case(
        "make-check-coverage",
        "make check",
        PYTEST
        + """
-- Makefile --
check: lint test
lint:
\truff check --select F shop
test:
\tpytest -v --cov=shop --cov-report=term-missing --cov-fail-under=99
-- shop/fraud.py --
def score(order):
«    if order == "NAME":
        return NUMBER
»
""",
        "Required test coverage of 99% not reached\nshop/fraud.py\n240 passed\n[Makefile:5: test] Error 1",
    ),
]
