package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/index/syntax"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/report"
)

func needTreeSitter(t *testing.T) {
	t.Helper()
	if !syntax.TreeSitter {
		t.Skip("this build has no cgo")
	}
}

// ruleFindings lists each finding's severity and file.
func ruleFindings(r *report.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, fmt.Sprint(f.Severity, " ", f.File))
	}
	return strings.Join(all, ", ")
}

var (
	moneyFormat = [2]string{"packages/money/src/format.ts", "export function formatPrice(cents: number) {\n  return cents\n}\n"}
	moneyBarrel = [2]string{"packages/money/src/index.ts", "export { formatPrice } from './format'\n"}
	shopPage    = [2]string{"apps/shop/page.ts", "import { formatPrice } from '@acme/money'\n\nexport const label = formatPrice(1)\n"}
	shopPackage = [2]string{"apps/shop/package.json", `{"dependencies": {"@acme/money": "^2.0.0"}}`}
)

func newMonorepo(t *testing.T) *project {
	needTreeSitter(t)
	p := newProject(t, byMarks)
	p.Commit("package.json", `{"workspaces": ["apps/*", "packages/*"]}`,
		"packages/money/package.json", `{"name": "@acme/money", "version": "2.1.0", "main": "dist/index.js"}`,
		moneyFormat[0], moneyFormat[1], moneyBarrel[0], moneyBarrel[1], shopPage[0], shopPage[1], shopPackage[0], shopPackage[1])
	return p
}

func TestARenameIsFollowedIntoAnotherPackage(t *testing.T) {
	p := newMonorepo(t)
	p.Write(edit(moneyFormat, "formatPrice", "formatMoney")...)
	assert.Equal(t, "with the barrel left behind", ruleFindings(p.review(exitHeld, "--model", "none")), "high "+moneyBarrel[0])

	p.Write(edit(moneyBarrel, "formatPrice", "formatMoney")...)
	assert.Equal(t, "with the barrel renamed", ruleFindings(p.review(exitHeld, "--model", "none")), "high "+shopPage[0])

	p.Write(edit(moneyBarrel, "formatPrice", "formatMoney as formatPrice")...)
	assert.Equal(t, "with the old name kept", ruleFindings(p.review(exitPass, "--model", "none")), "")

	p.Write(moneyBarrel[0], "export const { formatPrice } = makeFormats()\n")
	assert.Equal(t, "with the name made at run time", ruleFindings(p.review(exitPass, "--model", "none")), "medium "+shopPage[0])
}

func TestAReExportThatGoesIsReportedLikeADefinition(t *testing.T) {
	p := newMonorepo(t)
	p.Write(edit(moneyBarrel, "formatPrice", "formatPrice as price")...)
	r := p.review(exitHeld, "--model", "none")
	assert.Contains(t, r.Findings[0].Detail, "takes formatPrice out of "+moneyBarrel[0], shopPage[0])

	p.Write(moneyBarrel[0], "export type * as Format from './format'\n")
	assert.Equal(t, "with only types passed on", ruleFindings(p.review(exitHeld, "--model", "none")), "high "+shopPage[0])

	p.Write(moneyBarrel[0], "export const a = 1\nexport ) unknown syntax\n")
	assert.Equal(t, "with a barrel that parses in part", ruleFindings(p.review(exitPass, "--model", "none")), "medium "+shopPage[0])

	p.Write(moneyBarrel[0], "export * from './format'\n")
	assert.Equal(t, "with every name passed on", ruleFindings(p.review(exitPass, "--model", "none")), "")

	p.Write(moneyBarrel[0], "module.exports = { ...require('./format') }\n")
	assert.Equal(t, "with names passed on at run time", ruleFindings(p.review(exitPass, "--model", "none")), "medium "+shopPage[0])
}

func TestACallerIsFoundUnderTheNameThatABarrelGives(t *testing.T) {
	p := newMonorepo(t)
	p.Commit(moneyBarrel[0], "export { formatPrice as price } from './format'\n", shopPage[0], strings.ReplaceAll(shopPage[1], "formatPrice", "price"))
	p.Write(edit(moneyFormat, "cents: number", "cents: bigint")...)
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.lastPrompt(), "price(1)")
}

func TestLinksFollowAnEditToAManifestAlone(t *testing.T) {
	p := newMonorepo(t)
	p.Write(edit(moneyFormat, "formatPrice", "formatMoney")...)
	p.Write(edit(moneyBarrel, "formatPrice", "formatMoney")...)
	p.review(exitHeld, "--model", "none")
	p.Write(edit(shopPackage, "^2.0.0", "^1.0.0")...)
	assert.Equal(t, "once the shop takes a published version", ruleFindings(p.review(exitPass, "--model", "none")), "")
	p.Write(shopPackage[:]...)
	p.review(exitHeld, "--model", "none")
}

func TestAnotherPackagesCallerIsRelatedAndReadLater(t *testing.T) {
	p := newMonorepo(t)
	p.Write(edit(moneyFormat, "cents: number", "cents: bigint")...)
	p.review(exitPass, oneLens...)
	assert.Contains(t, p.lastPrompt(), shopPage[0], "formatPrice(1)")

	p.Write(edit(shopPage, "(1)", "(1n)")...)
	assert.Contains(t, steps(p.listing().Order), "1 "+moneyFormat[0]+": defines formatPrice", "2 "+shopPage[0]+": uses formatPrice")
}

func TestARenameIsFollowedIntoAnotherPythonProject(t *testing.T) {
	needTreeSitter(t)
	p := newProject(t, byMarks)
	format := [2]string{"libs/money/src/acme/money/format.py", "def format_price(cents):\n    return cents\n"}
	barrel := [2]string{"libs/money/src/acme/money/__init__.py", "from .format import format_price\n"}
	p.Commit("libs/money/pyproject.toml", "[project]\nname = 'acme-money'\n", format[0], format[1], barrel[0], barrel[1],
		"shop/page.py", "from acme.money import format_price\n")
	p.Write(edit(format, "format_price", "format_money")...)
	p.Write(edit(barrel, "format_price", "format_money")...)
	assert.Equal(t, "findings", ruleFindings(p.review(exitHeld, "--model", "none")), "high shop/page.py")
}

func TestARemovalIsReportedUnlessTheNameMayLiveOn(t *testing.T) {
	needTreeSitter(t)
	const (
		cppUse    = "int pay(shop::Till& t) {\n  return t.total(1);\n}\n"
		cppTill   = "namespace shop {\nclass Till {\n public:\n  int total(int a);\n};\n}\n"
		phpUse    = "<?php\nfunction pay(Till $t) {\n  return $t->total(1);\n}\n"
		phpTill   = "<?php\nclass Till {\n  function total($a) {}\n}\n"
		kotlinUse = "fun pay(t: Till) {\n  t.total(1)\n}\n"
		kotlin    = "class Till {\n  fun total(a: Int) {}\n}\n"
		swiftUse  = "func pay(t: Till) {\n  t.total(1)\n}\n"
		swift     = "class Till {\n  func total(_ a: Int) {}\n}\n"
	)
	renamed := func(text string) string { return strings.Replace(text, "total", "sum", 1) }
	for name, c := range map[string]struct {
		before, after []string
		want          string
	}{
		"C++ rename":    {[]string{"till.h", cppTill, "use.cc", cppUse}, []string{"till.h", renamed(cppTill)}, "medium use.cc"},
		"PHP rename":    {[]string{"till.php", phpTill, "use.php", phpUse}, []string{"till.php", renamed(phpTill)}, "medium use.php"},
		"Kotlin rename": {[]string{"till.kt", kotlin, "use.kt", kotlinUse}, []string{"till.kt", renamed(kotlin)}, "medium use.kt"},
		"Swift rename":  {[]string{"till.swift", swift, "use.swift", swiftUse}, []string{"till.swift", renamed(swift)}, "medium use.swift"},
		"an overload goes": {
			before: []string{"till.h", strings.Replace(cppTill, "};", "  int total();\n};", 1), "use.cc", cppUse},
			after:  []string{"till.h", cppTill},
		},
		"a macro spoils the parse": {
			before: []string{"till.h", cppTill, "use.cc", cppUse},
			after:  []string{"till.h", strings.Replace(cppTill, "int total(int a);", "DECLARE(int, total, (int a)) SINCE 2 {{;", 1)},
		},
		"the case changes": {
			before: []string{"till.php", phpTill, "use.php", phpUse},
			after:  []string{"till.php", strings.Replace(phpTill, "total", "Total", 1)},
		},
		"a method moves to an extension": {
			before: []string{"till.swift", swift, "use.swift", swiftUse},
			after:  []string{"till.swift", "class Till {}\n", "more.swift", "extension Till {\n  func total(_ a: Int) {}\n}\n"},
		},
		"a method becomes an extension of any type": {
			before: []string{"till.kt", kotlin, "use.kt", kotlinUse},
			after:  []string{"till.kt", "class Till\n\nfun <T> T.total(a: Int) {}\n"},
		},
		"a property becomes a parameter": {
			before: []string{"till.kt", "class Till(val size: Int) {\n  val twice = size * 2\n}\n"},
			after:  []string{"till.kt", "class Till(size: Int) {\n  val twice = size * 2\n}\n"},
		},
		"a getter becomes a property": {
			before: []string{"Till.java", "class Till { int getTotal() { return 1; } }\n", "Use.java", "class Use { int n = new Till().getTotal(); }\n"},
			after:  []string{"Till.java", "", "Till.kt", "class Till {\n  val total = 1\n}\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, byMarks)
			p.Commit(c.before...)
			p.Stage(c.after...)
			assert.Equal(t, "findings", ruleFindings(p.review(exitPass, "--staged", "--model", "none")), c.want)
		})
	}
}
