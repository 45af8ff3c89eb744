"""The line that is cited for a failed run of each common test runner, compiler, linter and installer."""

# ruff: noqa: E101, E501, RUF001

import re

import pytest

MARK = " <--"
# The runs are composed. Each starts with its command, and any line that ends in the mark may be cited.
RUNS = r"""
$ mocha
  sum
    ✓ adds nothing
    1) adds two numbers
    2) adds three numbers

  1 passing (12ms)
  2 failing

  1) sum <--
       adds two numbers: <--

      AssertionError: expected 3 to equal 4 <--
      + expected - actual

      -3
      +4

      at Context.<anonymous> (test/sum.js:9:26)

  2) sum
       adds three numbers:
     TypeError: add is not a function
      at Context.<anonymous> (test/sum.js:14:5)

npm ERR! Test failed.  See above for more details.
$ mocha --reporter dot
  ․․!!

  2 passing (2s)
  2 failing

  1) sum adds two numbers: <--
     Error: Timeout of 2000ms exceeded. For async tests and hooks, ensure "done()" is called. <--

  2) sum adds three numbers:
     TypeError: add is not a function
      at Context.<anonymous> (test/sum.js:14:5)
$ jasmine
Started
.FF

Failures:
1) sum adds two numbers <--
  Message: <--
    Expected 3 to equal 4. <--
  Stack:
    Error: Expected 3 to equal 4. <--
        at UserContext.<anonymous> (/app/spec/sum.js:9:26)

2) sum adds three numbers
  Message:
    TypeError: add is not a function
  Stack:
    TypeError: add is not a function
        at UserContext.<anonymous> (/app/spec/sum.js:14:5)

3 specs, 2 failures
Finished in 0.01 seconds
$ karma start
Chrome Headless 120.0.0.0 (Linux x86_64): Executed 1 of 3 SUCCESS (0 secs / 0.01 secs)
Chrome Headless 120.0.0.0 (Linux x86_64) sum adds two numbers FAILED <--
	Expected 3 to equal 4. <--
	    at UserContext.<anonymous> (src/sum.spec.ts:9:26)
Chrome Headless 120.0.0.0 (Linux x86_64): Executed 2 of 3 (1 FAILED) (0 secs / 0.02 secs)
Chrome Headless 120.0.0.0 (Linux x86_64) sum adds three numbers FAILED
	TypeError: add is not a function
	    at UserContext.<anonymous> (src/sum.spec.ts:14:5)
Chrome Headless 120.0.0.0 (Linux x86_64): Executed 3 of 3 (2 FAILED) (0.1 secs / 0.03 secs)
TOTAL: 2 FAILED, 1 SUCCESS
$ vitest run
 ❯ src/sum.test.ts (3 tests | 2 failed) 14ms
   × sum > adds two numbers 8ms
     → expected 3 to be 4
   × sum > adds three numbers 1ms
     → add is not a function

⎯⎯⎯⎯⎯⎯⎯ Failed Tests 2 ⎯⎯⎯⎯⎯⎯⎯

 FAIL  src/sum.test.ts > sum > adds two numbers <--
AssertionError: expected 3 to be 4 // Object.is equality <--

- Expected
+ Received

- 4
+ 3

 ❯ src/sum.test.ts:9:23
      9|     expect(add(1, 2)).toBe(4)
       |                       ^

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/2]⎯

 FAIL  src/sum.test.ts > sum > adds three numbers
TypeError: add is not a function
 ❯ src/sum.test.ts:14:5

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[2/2]⎯

 Test Files  1 failed (1)
      Tests  2 failed | 1 passed (3)
$ jest
FAIL src/sum.test.js
  sum
    ✕ adds two numbers (3 ms)

  ● sum › adds two numbers <--

    expect(received).toBe(expected) // Object.is equality <--

    Expected: 4 <--
    Received: 3 <--

      at Object.toBe (src/sum.test.js:9:23)

Tests:       1 failed, 1 total
$ ava
  ✔ adds nothing
  ✘ [fail]: adds two numbers
  ─

  adds two numbers <--

  test/sum.js:9 <--

   9:   t.is(add(1, 2), 4);

  Difference (- actual, + expected): <--

  - 3
  + 4

  ─

  1 test failed
$ playwright test
Running 3 tests using 1 worker
  ✘  1 [chromium] › e2e/sum.spec.ts:4:5 › shows the total (5.1s)
  ✘  2 [chromium] › e2e/sum.spec.ts:12:5 › clears the form (30.0s)

  1) [chromium] › e2e/sum.spec.ts:4:5 › shows the total ────────── <--

    Error: expect(locator).toBeVisible() failed <--

    Expected: visible <--
        at /app/e2e/sum.spec.ts:6:40

  2) [chromium] › e2e/sum.spec.ts:12:5 › clears the form ──────────

    Test timeout of 30000ms exceeded.

    Error: page.goto: net::ERR_ABORTED; maybe frame was detached?
        at /app/e2e/sum.spec.ts:13:14

  2 failed
    [chromium] › e2e/sum.spec.ts:4:5 › shows the total ───────────
    [chromium] › e2e/sum.spec.ts:12:5 › clears the form ──────────
  1 passed (36.2s)
$ rspec
Sum
  adds two numbers (FAILED - 1)
  adds three numbers (FAILED - 2)

Failures:

  1) Sum adds two numbers <--
     Failure/Error: expect(add(1, 2)).to eq(4) <--

       expected: 4 <--
            got: 3
     # ./spec/sum_spec.rb:9:in `block (2 levels) in <top (required)>'

  2) Sum adds three numbers
     Failure/Error: add(1, 2, 3)

     ArgumentError:
       wrong number of arguments (given 3, expected 2)
     # ./lib/sum.rb:1:in `add'

Finished in 0.02 seconds (files took 0.1 seconds to load)
2 examples, 2 failures

Failed examples:

rspec ./spec/sum_spec.rb:8 # Sum adds two numbers
rspec ./spec/sum_spec.rb:12 # Sum adds three numbers
$ rake test
.EF

Finished in 0.001s, 3000.0 runs/s, 2000.0 assertions/s.

  1) Error: <--
SumTest#test_three_numbers: <--
ArgumentError: wrong number of arguments (given 3, expected 2) <--
    /app/lib/sum.rb:1:in `add'

  2) Failure:
SumTest#test_two_numbers [/app/test/sum_test.rb:9]:
Expected: 4
  Actual: 3

3 runs, 2 assertions, 1 failures, 1 errors, 0 skips
rake aborted!
Command failed with status (1)
$ cucumber
  Scenario: Two numbers     # features/sum.feature:3
    Given I enter 1 and 2   # features/steps.rb:1
    Then the total is 4     # features/steps.rb:5

      expected: 4 <--
           got: 3
       (RSpec::Expectations::ExpectationNotMetError) <--
      ./features/steps.rb:6:in `"the total is {int}"'
      features/sum.feature:5:in `Then the total is 4'

Failing Scenarios:
cucumber features/sum.feature:3 # Scenario: Two numbers

1 scenario (1 failed)
2 steps (1 failed, 1 passed)
$ cucumber-js
.F.F

Failures:

1) Scenario: Two numbers # features/sum.feature:3 <--
   ✔ Given I enter 1 and 2 # features/steps.js:4
   ✖ Then the total is 4 # features/steps.js:8 <--
       AssertionError [ERR_ASSERTION]: 3 == 4 <--
           at World.<anonymous> (/app/features/steps.js:9:10)

2) Scenario: Three numbers # features/sum.feature:7
   ✖ Given I enter 1, 2 and 3 # features/steps.js:12
       TypeError: add is not a function
           at World.<anonymous> (/app/features/steps.js:13:10)

2 scenarios (2 failed)
$ phpunit
.FF                                                                 3 / 3 (100%)

There were 2 failures:

1) App\SumTest::testTwoNumbers <--
Failed asserting that 3 matches expected 4. <--

/app/tests/SumTest.php:9

2) App\SumTest::testThreeNumbers
Failed asserting that false is true.

/app/tests/SumTest.php:14

FAILURES!
Tests: 3, Assertions: 3, Failures: 2.
$ phpcs
FILE: /app/src/Sum.php
----------------------------------------------------------------------
FOUND 2 ERRORS AFFECTING 2 LINES
----------------------------------------------------------------------
 5 | ERROR | [x] Missing class doc comment <--
 7 | ERROR | [x] Line indented incorrectly; expected 4 spaces, found 2
----------------------------------------------------------------------
PHPCBF CAN FIX THE 2 MARKED SNIFF VIOLATIONS AUTOMATICALLY
----------------------------------------------------------------------

Time: 80ms; Memory: 6MB
$ phpstan analyse
 ------ --------------------------------------------------
  Line   src/Sum.php
 ------ --------------------------------------------------
  17     Method App\Sum::add() should return int but returns string. <--
  20     Caught class App\Overflow not found.
 ------ --------------------------------------------------

 [ERROR] Found 2 errors
$ mix test
..

  1) test adds two numbers (SumTest) <--
     test/sum_test.exs:8 <--
     Assertion with == failed <--
     code:  assert add(1, 2) == 4
     left:  3
     right: 4
     stacktrace:
       test/sum_test.exs:9: (test)

  2) test adds three numbers (SumTest)
     test/sum_test.exs:12
     ** (UndefinedFunctionError) function Sum.add/3 is undefined or private

4 tests, 2 failures
$ mix format --check-formatted
** (Mix) mix format failed due to --check-formatted. <--
The following files are not formatted: <--

  * lib/sum.ex
$ mix credo
Checking 12 source files ...

  Code Readability
┃
┃ [R] ↗ Variable names should be written in snake_case. <--
┃       lib/sum.ex:26:5 (Sum.add)
┃ [R] → Modules should have a @moduledoc tag.
┃       lib/sum.ex:1:11 (Sum)

Please report incorrect results: https://github.com/rrrene/credo/issues

Analysis took 0.2 seconds (0.01s to load, 0.2s running checks)
30 mods/funs, found 2 code readability issues.
$ rebar eunit
==> sum (eunit)
sum_tests: two_numbers_test...*failed* <--
in function sum_tests:two_numbers_test/0 (test/sum_tests.erl, line 9) <--
**error:{badmatch,3} <--
  output:<<"">>

sum_tests: three_numbers_test...*failed*
in function sum:add/3
**error:undef
  output:<<"">>

=======================================================
  Failed: 2.  Skipped: 0.  Passed: 1.
ERROR: One or more eunit tests failed.
ERROR: eunit failed while processing /app: rebar_abort
$ rebar3 compile
===> Verifying dependencies...
===> Compiling sum
src/table.erl:4: Warning: variable 'B' is unused
===> Compiling src/sum.erl failed <--
src/sum.erl:5: variable 'Total' is unbound <--
src/sum.erl:9: function add/3 undefined
$ stack test
Sum
  adds two numbers FAILED [1]
  adds three numbers FAILED [2]

Failures:

  test/Spec.hs:9:7: <--
  1) Sum adds two numbers <--
       expected: 4 <--
        but got: 3 <--

  To rerun use: --match "/Sum/adds two numbers/"

  test/Spec.hs:12:7:
  2) Sum adds three numbers
       uncaught exception: ErrorCall
       Prelude.undefined

  To rerun use: --match "/Sum/adds three numbers/"

2 examples, 2 failures

sum-0.1: Test suite spec failed
Test suite failure for package sum-0.1
    spec:  exited with: ExitFailure 1
$ cabal test
Sum
  adds nothing:       OK
  adds two numbers:   FAIL <--
    test/Main.hs:9: <--
    expected: 4 <--
     but got: 3 <--
  adds three numbers: FAIL (0.02s)
    Exception: Prelude.undefined

2 out of 3 tests failed (0.02s)
Test suite sums: FAIL
0 of 1 test suites (0 of 1 test cases) passed.
$ stack build
[1 of 2] Compiling Sum              ( src/Sum.hs, dist/build/Sum.o )

/app/src/Sum.hs:(9,1)-(10,20): error: <--
    • Couldn't match expected type ‘Int’ with actual type ‘Bool’ <--
  |
9 | add a b = a == b
  | ^^^^^^^^^^^^^^^^...

/app/src/Sum.hs:14:5: error: Variable not in scope: total

--  While building package sum-0.1 using:
    Process exited with code: ExitFailure 1
$ busted
●◼✱
1 success / 1 failure / 1 error / 0 pending : 0.01 seconds

Failure → spec/sum_spec.lua @ 8 <--
sum adds two numbers <--
spec/sum_spec.lua:9: Expected objects to be equal. <--
Passed in:
(number) 3
Expected:
(number) 4

Error → spec/sum_spec.lua @ 12
sum adds three numbers
spec/sum_spec.lua:13: attempt to call global 'add3' (a nil value)
$ luacheck .
Checking src/init.lua                             OK
Checking src/sum.lua                              2 warnings

    src/sum.lua:8:3: unused variable 'helper' <--
    src/sum.lua:9:10: accessing undefined variable 'total'

Checking src/table.lua                            OK

Total: 2 warnings / 0 errors in 3 files
$ prove -l t
t/load.t .. ok
#   Failed test 'adds two numbers' <--
#   at t/sum.t line 9. <--
#          got: '3'
#     expected: '4'
# Looks like you failed 1 test of 3.
t/sum.t ... Dubious, test returned 1 (wstat 256, 0x100)
Failed 1/3 subtests

Test Summary Report
-------------------
t/sum.t (Wstat: 256 Tests: 3 Failed: 1)
  Failed test:  2
  Non-zero exit status: 1
Result: FAIL
$ emacs -batch -f ert-run-tests-batch-and-exit
Running 2 tests (2019-05-01 10:00:00+0000)
   passed  1/2  sum-nothing
Test sum-two-numbers backtrace: <--
  ert-fail(((should (= (add 1 2) 4)) :form (= 3 4) :value nil))
  ert-run-tests-batch-and-exit()
Test sum-two-numbers condition: <--
    (ert-test-failed <--
     ((should (= (add 1 2) 4)) :form (= 3 4) :value nil))
   FAILED  2/2  sum-two-numbers

Ran 2 tests, 1 results as expected, 1 unexpected (2019-05-01 10:00:01+0000)

1 unexpected results:
   FAILED  sum-two-numbers
$ R CMD check sum.tar.gz
* checking tests ...
  Running ‘testthat.R’
 ERROR
Running the tests in ‘tests/testthat.R’ failed.
Last 13 lines of output:
  > test_check("sum")
  ── 1. Failure: adds two numbers (@test-sum.R#9)  ────────── <--
  add(1, 2) not equal to 4. <--
  1/1 mismatches

  ══ testthat results  ══════════
  OK: 2 SKIPPED: 0 FAILED: 1
  1. Failure: adds two numbers (@test-sum.R#9)

  Error: testthat unit tests failed
  Execution halted
* DONE

Status: 1 ERROR
$ xcodebuild build | xcpretty
▸ Compiling Sum.swift

❌  /app/Sum.swift:9:12: use of unresolved identifier 'total' <--

    return total
           ^~~~~

❌  /app/Sum.swift:14:5: cannot convert value of type 'String' to 'Int'

** BUILD FAILED **

The following build commands failed:
	CompileSwift normal x86_64 /app/Sum.swift
(1 failure)
$ xcodebuild test
Test Case '-[AppTests.SumTests testTwoNumbers]' started.
/app/SumTests.swift:9: error: -[AppTests.SumTests testTwoNumbers] : XCTAssertEqual failed: ("3") is not equal to ("4") <--
Test Case '-[AppTests.SumTests testTwoNumbers]' failed (0.01 seconds).
Test Suite 'All tests' failed at 2019-05-01 10:00:00.000.
	 Executed 3 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds
** TEST FAILED **
$ dotnet test
Starting test execution, please wait...
  Failed App.SumTests.TwoNumbers [12 ms] <--
  Error Message: <--
   Assert.AreEqual failed. Expected:<4>. Actual:<3>. <--
  Stack Trace:
     at App.SumTests.TwoNumbers() in /app/SumTests.cs:line 9

  Failed App.SumTests.ThreeNumbers [< 1 ms]
  Error Message:
   System.NullReferenceException: Object reference not set to an instance of an object.
  Stack Trace:
     at App.SumTests.ThreeNumbers() in /app/SumTests.cs:line 14

Failed!  - Failed:     2, Passed:     1, Skipped:     0, Total:     3, Duration: 20 ms - App.dll (net8.0)
$ dotnet build
  Determining projects to restore...
/app/App.csproj : error NU1101: Unable to find package Sums. No packages exist with this id in source(s): nuget.org <--
  Failed to restore /app/App.csproj (in 1.2 sec).

Build FAILED.

/app/App.csproj : error NU1101: Unable to find package Sums. No packages exist with this id in source(s): nuget.org
    0 Warning(s)
    1 Error(s)
$ ctest
    Start 1: sum
1/2 Test #1: sum ..............................***Failed    0.01 sec <--
    Start 2: table
2/2 Test #2: table ............................   Passed    0.01 sec

50% tests passed, 1 tests failed out of 2

The following tests FAILED:
	  1 - sum (Failed) <--
Errors while running CTest
$ ctest --output-on-failure
1/1 Test #1: sum ..............................***Failed    0.01 sec
-------------------------------------------------------------------------------
adds two numbers
-------------------------------------------------------------------------------
/app/sum_test.cpp:8
...............................................................................

/app/sum_test.cpp:9: FAILED: <--
  REQUIRE( add(1, 2) == 4 ) <--
with expansion:
  3 == 4

/app/sum_test.cpp:14: FAILED:
due to unexpected exception with message:
  overflow

===============================================================================
test cases: 3 | 1 passed | 2 failed

The following tests FAILED:
	  1 - sum (Failed)
Errors while running CTest
$ mvn test
Running app.SumTest
Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 sec <<< FAILURE!
twoNumbers(app.SumTest)  Time elapsed: 0.01 sec  <<< FAILURE! <--
java.lang.AssertionError: expected:<4> but was:<3> <--
	at app.SumTest.twoNumbers(SumTest.java:9)

Results :

Failed tests:   twoNumbers(app.SumTest): expected:<4> but was:<3>

[INFO] BUILD FAILURE
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:2.12.4:test (default-test) on project app: There are test failures.
[ERROR] -> [Help 1]
$ gradle test
> Task :test

app.SumSpec > adds two numbers FAILED <--
    org.spockframework.runtime.SpockComparisonFailure at SumSpec.groovy:9 <--

3 tests completed, 1 failed

> Task :test FAILED

FAILURE: Build failed with an exception.

* What went wrong:
Execution failed for task ':test'.
> There were failing tests. See the report at: file:///app/build/reports/tests/test/index.html

* Try:
Run with --stacktrace option to get the stack trace.

BUILD FAILED in 9s
$ sbt test
[info] SumSpec:
[info] - adds two numbers *** FAILED *** <--
[info]   3 did not equal 4 (SumSpec.scala:9) <--
[info] *** 1 TEST FAILED ***
[error] Failed tests:
[error] 	app.SumSpec
[error] (Test / test) sbt.TestsFailedException: Tests unsuccessful
[error] Total time: 9 s, completed May 1, 2019 10:00:00 AM
$ lein test
lein test :only sum-test/two-numbers

FAIL in (two-numbers) (sum_test.clj:9) <--
expected: (= 4 (add 1 2)) <--
  actual: (not (= 4 3))

Ran 3 tests containing 3 assertions.
1 failures, 0 errors.
Tests failed.
$ cargo test
test sum::nothing ... ok
test sum::two_numbers ... FAILED

failures:

---- sum::two_numbers stdout ---- <--
thread 'sum::two_numbers' panicked at src/sum.rs:9:5: <--
assertion `left == right` failed <--
  left: 3
 right: 4

failures:
    sum::two_numbers

test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out

error: test failed, to rerun pass `--lib`
$ cargo clippy -- -D warnings
error: unneeded `return` statement <--
 --> src/sum.rs:3:5
  |
3 |     return a + b;
  |     ^^^^^^^^^^^^^
  |
  = note: `-D clippy::needless-return` implied by `-D warnings`

error: could not compile `sum` (lib) due to 1 previous error
$ cargo fmt -- --check
Diff in /app/src/sum.rs at line 3: <--
 fn add(a: u8, b: u8) -> u8 {
-    a.checked_add(b).expect( "cannot add" )
+    a.checked_add(b).expect("cannot add")
 }
Diff in /app/src/table.rs at line 9:
-    Err(Error::Invalid )
+    Err(Error::Invalid)
$ golangci-lint run
sum.go:9:12: Error return value of `file.Close` is not checked (errcheck) <--
	file.Close()
	          ^
table.go:4:6: func `unusedRow` is unused (unused)
$ tslint -p .
ERROR: /app/src/sum.ts:9:14 - Missing semicolon <--
ERROR: /app/src/sum.ts:12:1 - Exceeds maximum line length of 120
ERROR: /app/src/table.ts:3:7 - Identifier 'row' is never reassigned; use 'const' instead of 'let'.
npm ERR! code ELIFECYCLE
$ stylelint src
src/sum.css
  2:3  ✖  Unknown word  CssSyntaxError <--
  5:3  ✖  Expected indentation of 2 spaces  indentation

✖ 2 problems (2 errors, 0 warnings)
$ standard
standard: Use JavaScript Standard Style (https://standardjs.com)
standard: Run `standard --fix` to automatically fix some problems.
  /app/sum.js:9:14: Extra semicolon. <--
  /app/sum.js:12:3: 'total' is not defined.
npm ERR! Test failed.  See above for more details.
$ shellcheck sum.sh

In sum.sh line 3: <--
echo $1 <--
     ^-- SC2086: Double quote to prevent globbing and word splitting. <--


In sum.sh line 9:
cd "$dir" && echo "cannot add: $total"
                               ^----^ SC2154: total is referenced but not assigned.

For more information:
  https://www.shellcheck.net/wiki/SC2086 -- Double quote to prevent globbing ...
$ markdownlint .
README.md:7 MD040/fenced-code-language Fenced code blocks should have a language specified <--
README.md:25:81 MD013/line-length Line length [Expected: 80; Actual: 120]
$ ruff check
F401 [*] `os` imported but unused <--
 --> sum.py:1:8
  |
1 | import os
  |        ^^
  |
help: Remove unused import: `os`

F821 Undefined name `total`
 --> sum.py:9:12
  |
9 |     return total
  |            ^^^^^
  |

Found 2 errors.
[*] 1 fixable with the `--fix` option.
$ black --check .
would reformat /app/sum.py <--
would reformat /app/table.py

Oh no! 💥 💔 💥
2 files would be reformatted, 9 files would be left unchanged.
$ prettier --check .
Checking formatting...
[warn] src/sum.js <--
[warn] Code style issues found in the above file. Run Prettier with --write to fix. <--
$ mypy .
sum.py:9: error: Incompatible return value type (got "str", expected "int")  [return-value] <--
sum.py:14: error: Name "total" is not defined  [name-defined]
Found 2 errors in 1 file (checked 9 source files)
$ pylint sum.py
************* Module sum
sum.py:1:0: C0114: Missing module docstring (missing-module-docstring) <--
sum.py:9:11: E0602: Undefined variable 'total' (undefined-variable)

Your code has been rated at 4.00/10
$ flutter analyze
Analyzing app...

  error • The name 'Sum' isn't a type • lib/sum.dart:9:3 • non_type_as_type_argument <--
  error • Undefined name 'total' • lib/sum.dart:14:10 • undefined_identifier

2 issues found. (ran in 3.1s)
$ latexmk -pdf sum.tex
! Undefined control sequence. <--
l.9 \total <--

Latexmk: Errors, so I did not complete making targets
Collected error summary (may duplicate other messages):
  pdflatex: Command for 'pdflatex' gave return code 1
$ pip install sums==9
Collecting sums==9
  ERROR: Could not find a version that satisfies the requirement sums==9 (from versions: 1.0) <--
ERROR: No matching distribution found for sums==9 <--
You are using pip version 19.1, however version 19.2 is available.
$ bundle install
Fetching gem metadata from https://rubygems.org/.........
Resolving dependencies...
Bundler could not find compatible versions for gem "sums": <--
  In Gemfile: <--
    sums (= 2.0) <--

    tables was resolved to 1.0, which depends on
      sums (~> 1.0)
$ composer install
Updating dependencies (including require-dev)
Your requirements could not be resolved to an installable set of packages. <--

  Problem 1 <--
    - app/sums 2.0 requires php ^7.2 -> your PHP version (7.0.33) does not satisfy that requirement. <--

Potential causes:
 - A typo in the package name
 - The package is not available in a stable-enough version according to your minimum-stability setting

Read <https://getcomposer.org/doc/articles/troubleshooting.md> for further common problems.
$ sudo apt-get install sums
Reading package lists...
W: Failed to fetch http://mirror.example/InRelease  Could not resolve 'mirror.example'
E: Unable to locate package sums <--
$ docker build .
#6 [3/4] RUN apt-get install -y sums
#6 0.412 Reading package lists...
#6 0.931 E: Unable to locate package sums <--
#6 ERROR: process "/bin/sh -c apt-get install -y sums" did not complete successfully: exit code: 100
------
 > [3/4] RUN apt-get install -y sums:
0.931 E: Unable to locate package sums <--
------
ERROR: failed to solve: process "/bin/sh -c apt-get install -y sums" did not complete successfully: exit code: 100
"""
OUTLIVED_ERRORS = (
    "ERROR could not reach the cache, so it is not used\nError: connect ECONNREFUSED\n    at connect (net.js:9:14)\n"
    + "".join(f"{colour} is ready\n" for colour in ("red", "green", "blue", "black", "white", "grey"))
)


@pytest.mark.parametrize("noise", ["", OUTLIVED_ERRORS], ids=["quiet", "noisy"])
@pytest.mark.parametrize("run", re.split(r"(?m)^\$ ", RUNS)[1:], ids=lambda run: run.partition("\n")[0])
def test_the_first_report_of_a_fault_is_cited(one, run, noise):
    command, _, output = run.partition("\n")
    log = f'$ {command}\n{noise}{output}The command "{command}" exited with 1.\n\nDone. Your build exited with 1.\n'
    line = one(log.replace(MARK, ""))["cause"]["line"]
    assert log.split("\n")[line - 1].endswith(MARK)


def test_an_empty_list_of_failures_is_no_failed_test(one):
    assert one("Failures:\n  none\nwriting a\nwriting b\nFinished successfully\n")["cause"] is None


def test_ruffs_full_format_is_a_linters_finding(one):
    cause = one("F821 Undefined name `total`\n --> sum.py:9:12\n  |\n9 |     return total\n\nFound 1 error.\n")["cause"]
    assert (cause["id"], cause["detail"]) == ("plain.lint-error", "sum.py:9:12; F821 Undefined name `total`")
