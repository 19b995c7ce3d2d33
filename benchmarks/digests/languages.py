"""The generated project in each language, with the test runners that are tried on it."""

from dataclasses import replace

from .generated import MODULES, Language, cases

ALL = "pass 1 3 100 12-distinct"

PYTHON = Language(
    source=(
        "shop/$module.py",
        "import logging\nimport warnings\n$imports\nlog = logging.getLogger(__name__)\n",
        "\n\ndef $name(n):\n    log.warning('cache miss for %s, retrying', n)\n    $first\n    return $value\n",
        "",
    ),
    tests=(
        "tests/test_$module.py",
        "from shop import $module\n",
        "\n\ndef test_$test():\n    assert $module.$name($given) == $expected\n",
        "",
    ),
    faults={"wrong": "n += 1", "raise": "raise ValueError('$message')", "null": "n = {}.get(n).amount"},
    null_message="has no attribute 'amount'",
    warning="warnings.warn('amounts as int are deprecated', DeprecationWarning)",
    call="base.$helper",
    imports="from . import base\n",
    files={"shop/__init__.py": "", "conftest.py": ""},
)

JEST = Language(
    source=("src/$module.js", "$imports", "\nexports.$name = function (n) {\n  $first\n  return $value;\n};\n", ""),
    tests=(
        "test/$module.test.js",
        "const $module = require('../src/$module');\n",
        "\ntest('$test', () => {\n  expect($module.$name($given)).toBe($expected);\n});\n",
        "",
    ),
    faults={"wrong": "n += 1;", "raise": "throw new RangeError('$message');", "null": "n = [][n].amount;"},
    null_message="Cannot read properties of undefined",
    warning="console.warn('Warning: amounts as numbers are deprecated, got', n);",
    call="base.$helper",
    imports="const base = require('./base');\n",
    files={"package.json": '{"name": "shop", "version": "1.0.0"}'},
)
NODE_TEST = replace(
    JEST,
    tests=(
        JEST.tests[0],
        "const { test } = require('node:test');\nconst assert = require('node:assert');\n" + JEST.tests[1],
        "\ntest('$test', () => {\n  assert.strictEqual($module.$name($given), $expected);\n});\n",
        "",
    ),
)
MOCHA = replace(
    JEST,
    tests=(
        JEST.tests[0],
        "const assert = require('node:assert');\n" + JEST.tests[1] + "describe('$module', () => {\n",
        NODE_TEST.tests[2].replace("test(", "it("),
        "});\n",
    ),
)

GO = Language(
    source=(
        "$module/$module.go",
        'package $module\n\nimport "log"\n$imports\nvar _ = log.Print\n',
        "\nfunc Get_$name(n int) int {\n\t$first\n\treturn $value\n}\n",
        "",
    ),
    tests=(
        "$module/${module}_test.go",
        'package $module\n\nimport "testing"\n',
        "\nfunc Test_$test(t *testing.T) {\n\tif got := Get_$name($given); got != $expected {\n"
        '\t\tt.Errorf("got %d, want $expected", got)\n\t}\n}\n',
        "",
    ),
    faults={"wrong": "n++", "raise": 'panic("$message")', "null": "var p *int; n = *p"},
    null_message="nil pointer dereference",
    warning='log.Printf("WARN cache miss for %d, retrying", n)',
    call="base.Get_$helper",
    imports='import "shop/base"\n',
    files={"go.mod": "module shop\n\ngo 1.21\n"},
)

RUST = Language(
    source=("src/$module.rs", "$imports", "\npub fn $name(n: i64) -> i64 {\n    $first\n    $value\n}\n", ""),
    tests=(
        "src/${module}_tests.rs",
        "use crate::$module::*;\n",
        "\n#[test]\nfn $test() {\n    assert_eq!($name($given), $expected);\n}\n",
        "",
    ),
    faults={
        "wrong": "let n = n + 1;",
        "raise": 'if n > 0 { panic!("$message"); }',
        "null": "let n = n.checked_div(0).unwrap();",
    },
    null_message="on a `None` value",
    warning="let previous = n;",
    call="base::$helper",
    imports="use crate::base;\n",
    files={
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub mod base;\n" + "".join(f"pub mod {m};\n#[cfg(test)]\nmod {m}_tests;\n" for m in MODULES),
    },
)

# The versions are those of Debian 12's packages, so that Maven runs offline.
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1.0</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
<trimStackTrace>false</trimStackTrace></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
</plugins></build></project>
"""
JAVA = Language(
    source=(
        "src/main/java/shop/$Module.java",
        "package shop;\n\npublic class $Module {",
        "\n    static int $name(int n) {\n        $first\n        return $value;\n    }\n",
        "}\n",
    ),
    tests=(
        "src/test/java/shop/${Module}Test.java",
        "package shop;\n\npublic class ${Module}Test {",
        "\n    @org.junit.Test\n    public void $test() {\n"
        "        org.junit.Assert.assertEquals($expected, $Module.$name($given));\n    }\n",
        "}\n",
    ),
    faults={
        "wrong": "n += 1;",
        "raise": 'if (n > 0) throw new IllegalStateException("$message");',
        "null": 'n = System.getProperty("shop.region").length();',
    },
    null_message="NullPointer",
    warning='java.util.logging.Logger.getGlobal().warning("cache miss for " + new Integer(n) + ", retrying");',
    call="Base.$helper",
    files={"pom.xml": POM},
)

RUBY = Language(
    source=(
        "lib/$module.rb",
        "${imports}module $Module",
        "\n  def self.$name(n)\n    $first\n    $value\n  end\n",
        "end\n",
    ),
    tests=(
        "spec/${module}_spec.rb",
        "require '$module'\n\nRSpec.describe $Module do",
        "\n  it '$test' do\n    expect($Module.$name($given)).to eq($expected)\n  end\n",
        "end\n",
    ),
    faults={"wrong": "n += 1", "raise": "raise ArgumentError, '$message'", "null": "n = {}[n].amount"},
    null_message="undefined method",
    warning='warn "DEPRECATION WARNING: amounts as integers are deprecated (got #{n})"',
    call="Base.$helper",
    imports="require 'base'\n\n",
)

CASES = [
    *cases("pytest", "pytest", PYTHON, ALL),
    *cases("pytest-verbose", "pytest -v", PYTHON, "pass 3"),
    *cases("jest", "jest", JEST, ALL),
    *cases("go-test", "go test ./...", GO, "1 3"),
    *cases("go-test-verbose", "go test -v ./...", GO, "pass 3"),
    *cases("cargo-test", "cargo test", RUST, ALL),
    *cases("maven", "mvn -o -B test", JAVA, ALL),
    *cases("vitest", "vitest run --globals --no-isolate", JEST, "pass 1 3 100"),
    *cases("mocha", "mocha", MOCHA, ALL),
    *cases("node-test", "node --test", NODE_TEST),
    *cases("rspec", "rspec", RUBY, ALL),
]
