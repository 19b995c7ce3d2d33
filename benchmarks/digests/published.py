"""Published projects, and the faults planted in them. A case is named for about how many failures it has."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .cases import Case, write
from .edits import Edit, Project
from .toolbox import Toolbox


def copy_of(source: str, to: str = ".", files: dict[str, str] | None = None) -> Callable[[Path, Toolbox], None]:
    def unpack(project: Path, tools: Toolbox) -> None:
        shutil.copytree(tools.folder / source, project / to, dirs_exist_ok=True)
        write(project, files or {})

    return unpack


def toolz() -> list[Case]:
    unpack = copy_of("sdists/toolz-0.12.1", files={"conftest.py": ""})  # So that pytest finds the package.
    project = Project("pytest-toolz", "pytest toolz", "toolz", unpack)
    file = "toolz/itertoolz.py"
    drop = Edit(file, "islice(seq, n, None)\n", "islice(seq, n + 1, None)\n", ("test_drop",))
    counts = Edit(file, "return dict(d)", "return dict(counts)", ("name 'counts' is not defined", "itertoolz.py:$line"))
    keys = Edit("toolz/dicttoolz.py", "d.keys()), d.values()", "d.keys()), d.vals()", ("'vals'", "dicttoolz.py:$line"))
    factory = Edit(
        "toolz/dicttoolz.py", "kwargs.pop('factory', dict)", "kwargs.pop('factory')", ("KeyError: 'factory'",)
    )
    call = Edit("toolz/functoolz.py", "return self._partial(*args", "return self._part(*args", ("attribute '_part'",))
    missing = Edit(file, "import heapq", "import heapqueue", ("No module named 'heapqueue'", "itertoolz.py:$line"))
    fixture = Edit("toolz/tests/test_itertoolz.py", "test_nth():", "test_nth(rows):", ("fixture 'rows' not found",))
    crash = Edit(file, "return dict(d)", "__import__('ctypes').string_at(0)", ("Segmentation fault", "in frequencies"))
    return [
        project.broken("1", drop),
        project.broken("3", drop, counts, keys),
        project.broken("50", factory, counts, call),
        project.broken("import", missing),
        project.broken("fixture", fixture, drop, keys),
        project.broken("crash", crash),
    ]


def more_itertools() -> list[Case]:
    unpack = copy_of("sdists/more-itertools-10.5.0")
    project = Project("unittest", "python -m unittest -v tests.test_recipes", "more-itertools", unpack)
    file = "more_itertools/recipes.py"
    nth = Edit(file, "next(islice(iterable, n, None), default)", "next(islice(iterable, n, None))", ("StopIteration",))
    dot = Edit(file, "map(operator.mul, vec1", "map(operator.add, vec1", ("DotproductTests",))
    count = Edit(file, "sum(map(pred, iterable))", "sum(map(pred, items))", ("name 'items' is", "line $line"))
    lint = replace(project, name="ruff", command="ruff check --select F,E9,B006 more_itertools")
    names = Edit(file, "    islice,\n", "", ("Undefined name `islice`",))
    counted = replace(count, facts=("Undefined name `items`", "recipes.py:$line"))
    return [
        project.broken("pass"),
        project.broken("1", dot),
        project.broken("3", nth, dot, count),
        project.broken("50", replace(names, facts=("name 'islice' is not defined",)), count, dot),
        lint.broken("20", names, counted),
    ]


def rxjs() -> list[Case]:
    options = '"strict": true, "noEmit": true, "skipLibCheck": true, "target": "es2020", "types": []'
    files = {
        "tsconfig.json": f'{{"compilerOptions": {{{options}, "moduleResolution": "node"}}, "include": ["src"]}}',
        "src/internal/umd.ts": "",
    }
    project = Project("tsc", "tsc -p .", "RxJS", copy_of("node/node_modules/rxjs/src", "src", files))
    pretty = replace(project, name="tsc-pretty", command="tsc -p . --pretty")
    folder = "src/internal/operators"
    take = Edit(f"{folder}/take.ts", "let seen = 0", "let seen: string = 0", ("take.ts($line, | take.ts:$line",))
    typo = Edit(f"{folder}/map.ts", "subscriber.next(project", "subscriber.nxt(project", ("'nxt'", "map.ts"))
    path = Edit(f"{folder}/skip.ts", "'./filter'", "'./filters'", ("Cannot find module './filters'", "skip.ts"))
    lift = Edit("src/internal/util/lift.ts", "function operate<", "function operator<", ("'operate'",))
    eslint = replace(project, name="eslint", unpack=copy_of("node/node_modules/rxjs/dist/esm", "src"))
    rules = "--rule no-undef:2 --rule no-unused-vars:1 --rule curly:1 --rule no-param-reassign:1"
    eslint = replace(
        eslint, command=f"eslint --no-eslintrc --env es2020,browser --parser-options sourceType:module {rules} src"
    )
    undefined = [
        Edit(f"{folder}/map.js", "index++", "idx++", ("'idx' is not defined", "operators/map.js")),
        Edit(f"{folder}/take.js", "++seen", "++taken", ("'taken' is not defined", "operators/take.js")),
        Edit(f"{folder}/filter.js", "predicate.call", "check.call", ("'check' is not defined", "operators/filter.js")),
    ]
    return [
        project.broken("1", typo),
        project.broken("3", take, typo, path),
        project.broken("100", lift, path),
        pretty.broken("100", lift, path),
        eslint.broken("pass"),
        eslint.broken("1", undefined[0]),
        eslint.broken("3", *undefined),
    ]


def go_library() -> list[Case]:
    def unpack(project: Path, tools: Toolbox) -> None:
        for package in ("encoding/csv", "text/tabwriter", "text/scanner", "container/list"):
            source = tools.folder / "conda/go/src" / package
            shutil.copytree(source, project / source.name, ignore=shutil.ignore_patterns("example*", "fuzz*"))
        for path in project.glob("tabwriter/*_test.go"):
            path.write_text(path.read_text().replace('"text/tabwriter"', '"library/tabwriter"'))
        write(project, {"go.mod": "module library\n\ngo 1.24\n"})

    project = Project("go-test-library", "go test ./...", "Go's library", unpack)
    verbose = replace(project, name="go-test-library-verbose", command="go test -v -timeout 3s ./...")
    quote = Edit("csv/writer.go", "field == `\\.`", "field == `\\,`", ("TestWrite", "writer_test.go:"))
    move = Edit("list/list.go", "l.move(e, mark.prev)", "l.move(e, mark)", ("TestMove", "list_test.go:"))
    lines = Edit("csv/reader.go", "r.numLine++", "r.numLine += 2", ("TestRead/", "reader_test.go:"))
    width = Edit("tabwriter/tabwriter.go", "b.padding = padding", "b.padding = padding + 1", ("tabwriter_test.go:",))
    trim = Edit("csv/reader.go", "if r.TrimLeadingSpace {", "if false {", ("TestRead/Trim", "reader_test.go:"))
    hang = Edit("list/list.go", "l.move(e, mark.prev)", "select {}", ("test timed out", "list.go:$line"))
    build = Edit("list/list.go", "l.len--", "l.size--", ("l.size undefined", "list.go:$line"))
    return [
        project.broken("1", move),
        project.broken("100", lines, move, width),
        verbose.broken("pass"),
        verbose.broken("1", move),
        verbose.broken("3", quote, move, trim),
        verbose.broken("100", lines, move, width),
        verbose.broken("timeout", hang),
        verbose.broken("build", build, quote),
    ]


def lua() -> list[Case]:
    def unpack(project: Path, tools: Toolbox) -> None:
        copy_of("sdists/lupa-2.2/third-party/lua54")(project, tools)
        (project / "all").unlink()
        for old, new in (("\t-Wfatal-errors", "\t-Wcast-qual"), ("-Wall -O2", "-Wall -O0"), (" -lreadline", "")):
            Edit("makefile", old, new).apply(project)
        Edit("makefile", " -DLUA_USE_READLINE", "").apply(project)

    project = Project("make", "make -k", "Lua", unpack)
    member = Edit(
        "lgc.c", "g->gcstate = GCSpropagate", "g->state = GCSpropagate", ("member named ‘state’", "lgc.c:$line")
    )
    name = Edit("lstring.c", "h ^= ((h<<5)", "hash ^= ((h<<5)", ("‘hash’ undeclared", "lstring.c:$line"))
    header = Edit("lmathlib.c", "<math.h>", "<maths.h>", ("maths.h: No such file", "lmathlib.c:$line"))
    field = Edit("lstate.h", "  CallInfo *ci;", "  CallInfo *call;", ("no member named ‘ci’",))
    link = Edit("lzio.c", "int luaZ_fill (", "int luaZ_refill (", ("undefined reference to `luaZ_fill'",))
    return [
        project.broken("pass"),
        project.broken("1", name),
        project.broken("3", member, name, header),
        project.broken("100", field, name, header),
        project.broken("link", link),
    ]


def pip() -> list[Case]:
    setup = (
        "from glob import glob\nfrom setuptools import Extension, setup\n\n"
        "sources = sorted(set(glob('l*.c')) - {'lua.c', 'ltests.c'})\n"
        "setup(name='lua-core', version='5.4', packages=[], install_requires=[],\n"
        "      ext_modules=[Extension('lua', sources, extra_compile_args=['-O0', '-g0', '-Wcast-qual'])])\n"
    )
    unpack = copy_of("sdists/lupa-2.2/third-party/lua54", files={"setup.py": setup})
    command = "pip install --no-index --no-build-isolation --disable-pip-version-check --target out ."
    project = Project("pip", command, "Lua, as an extension", unpack)
    header = Edit("lmathlib.c", "<math.h>", "<maths.h>", ("maths.h: No such file", "lmathlib.c:$line"))
    three = [
        Edit("lgc.c", "g->gcstate = GCSpropagate", "g->state = GCSpropagate", ("named ‘state’", "lgc.c:$line")),
        Edit("lgc.c", "g->GCestimate += g->GCdebt", "g->GCestimate += debt", ("‘debt’ undeclared", "lgc.c:$line")),
        Edit("lgc.c", "luaS_clearcache(g)", "luaS_clearcache()", ("too few arguments", "lgc.c:$line")),
    ]
    top = Edit("lstate.h", "  lu_byte status;\n  lu_byte allowhook;", "  lu_byte status;", ("named ‘allowhook’",))
    many = Edit("lobject.h", "  StkId p;", "  StkId pointer;", ("no member named ‘p’",))
    rare = Edit("lapi.c", "return LUA_VERSION_NUM;", "return LUA_VERSION_NO;", ("‘LUA_VERSION_NO’ undeclared",))
    needs = Edit("setup.py", "requires=[]", "requires=['wheel>=99']", ("No matching distribution found for wheel>=99",))
    script = Edit("setup.py", "version='5.4'", "version=open('VERSION').read()", ("No such file", "'VERSION'"))
    return [
        replace(project, command=command + " -v").broken("pass"),
        project.broken("1", header),
        project.broken("3", *three),
        project.broken("100", many, rare),
        project.broken("requirement", needs),
        project.broken("script", script),
        replace(project, command=command + " -v").broken("verbose", top),
    ]


CASES = [*toolz(), *more_itertools(), *rxjs(), *go_library(), *lua(), *pip()]
