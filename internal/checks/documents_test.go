package checks

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// documents names each JSON document that lensgate stores, prints or accepts, by the internal type (or the
// function with an unnamed type) that holds it. surface.txt lists a document's fields under its name here,
// so the Go names are free to change. The types that a document contains need no entry.
var documents = map[string]string{
	"answers.record":           "stored:answers",
	"comments.mark":            "stored:comment-mark",
	"desk.Cover":               "stored:review-draft",
	"desk.Draft":               "stored:draft",
	"eval.recording":           "stored:eval-recording",
	"hosted.checkRecord":       "stored:check-record",
	"journal.AwaitExplanation": "stored:explanation-claim",
	"journal.Explanation":      "stored:explanation",
	"journal.Record":           "stored:event",
	"lambda.call":              "stored:lambda-call",
	"lambda.message":           "stored:lambda-message",
	"spend.record":             "stored:spend",
	"track.history":            "stored:tracked-findings",

	"app.Applied":     "output:apply",
	"backtest.Result": "output:backtest",
	"cli.checkup":     "output:doctor",
	"cli.diff":        "output:diff",
	"cli.doneCommand": "output:done",
	"cli.gateResult":  "output:gate",
	"cli.group":       "output:regions-suggest",
	"cli.history":     "output:history",
	"cli.unreviewed":  "output:ci",
	"desk.Detail":     "output:thread",
	"eval.Draft":      "output:eval-from-history",
	"eval.Result":     "output:eval",
	"learn.Result":    "output:learn",
	"render.Listing":  "output:order",
	"render.Regions":  "output:regions",
	"spend.Repair":    "output:usage-repair",
	"spend.Row":       "output:usage",
	"stats.Result":    "output:stats",

	"eval.pair":       "input:eval-judge",
	"eval.publicCase": "input:eval-public-case",
	"regions.Group":   "input:walkthrough",
	"lambda.request":  "lambda:request",
	"lambda.answer":   "lambda:answer",

	"agent.briefReport":  "mcp:brief-report",
	"agent.declareInput": "mcp:declare_walkthrough",
	"agent.diffInput":    "mcp:diff",
	"agent.draftInput":   "mcp:draft_remark",
	"agent.outlineInput": "mcp:outline_thread",
	"agent.regionsInput": "mcp:regions",
	"agent.reportInput":  "mcp:report",
	"agent.reviewInput":  "mcp:review",
	"agent.scopeInput":   "mcp:order",
	"agent.shownHunk":    "mcp:diff-hunk",
	"agent.started":      "mcp:review-started",
	"agent.threadsInput": "mcp:threads",
	"agent.waitInput":    "mcp:wait",
}

// notPromised has the packages and types whose JSON is another program's format, passes only between
// the console and its own script, or is a partial reading of a document above.
var notPromised = []string{
	"anthropic", "gitea", "github", "gitlab", "lenses", "wire", "ci.qualityIssue", "console", "app.pastReview",
}

// jsonSurface lists the JSON fields of the public types, and those of each document by their paths.
// It fails the test for a field that is in neither, so that no new format goes unguarded.
func jsonSurface(t *testing.T, all []*packages.Package) []string {
	list := fieldList{reached: map[*types.Var]bool{}}
	holders := map[*types.Var]string{}
	for _, pkg := range all {
		if strings.Contains(pkg.PkgPath, "/testkit/") || slices.Contains(notPromised, pkg.Name) {
			continue
		}
		for holder, structs := range outermostStructs(pkg) {
			document := documents[holder]
			if isPublic(pkg.Types) {
				document = holder
			}
			for _, fields := range structs {
				for i := range fields.NumFields() {
					if jsonName(fields, i) != "" && !slices.Contains(notPromised, holder) {
						holders[fields.Field(i)] = holder
					}
				}
				if document != "" {
					list.addFields("json "+document+" ", fields, nil)
				}
			}
		}
	}
	for field, holder := range holders {
		if !list.reached[field] {
			t.Errorf("%s.%s is in no known document: add its holder to documents, or to notPromised", holder, field.Name())
		}
	}
	return list.lines
}

// outermostStructs returns a package's struct types, by the name of the type or function that declares them.
func outermostStructs(pkg *packages.Package) map[string][]*types.Struct {
	structs := map[string][]*types.Struct{}
	for _, file := range pkg.Syntax {
		holder := ""
		ast.Inspect(file, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.TypeSpec:
				holder = pkg.Name + "." + n.Name.Name
			case *ast.FuncDecl:
				holder = pkg.Name + "." + n.Name.Name
			case *ast.StructType:
				structs[holder] = append(structs[holder], pkg.TypesInfo.TypeOf(n).(*types.Struct))
				return false
			}
			return true
		})
	}
	return structs
}

// jsonName returns the name in a field's JSON tag, or "" if it has none or is left out.
func jsonName(fields *types.Struct, i int) string {
	name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
	return strings.TrimPrefix(name, "-")
}

// A fieldList collects the lines for JSON fields.
type fieldList struct {
	lines   []string
	reached map[*types.Var]bool
}

// addFields lists a struct's fields and what they contain. The structs in parents enclose it, and end a recursive type.
func (l *fieldList) addFields(prefix string, fields *types.Struct, parents []*types.Struct) {
	if slices.Contains(parents, fields) {
		return
	}
	parents = append(parents, fields)
	for i := range fields.NumFields() {
		field := fields.Field(i)
		name := jsonName(fields, i)
		switch {
		case name != "":
			l.reached[field] = true
			l.lines = append(l.lines, prefix+name)
			l.addContents(fmt.Sprint(prefix, name, "."), field.Type(), parents)
		case field.Embedded():
			l.addContents(prefix, field.Type(), parents)
		}
	}
}

// addContents lists the fields inside a value. Those of a public type are listed once, under that type.
func (l *fieldList) addContents(prefix string, value types.Type, parents []*types.Struct) {
	if named, ok := types.Unalias(value).(*types.Named); ok {
		pkg := named.Obj().Pkg()
		if pkg == nil || !strings.HasPrefix(pkg.Path(), module) || isPublic(pkg) {
			return
		}
	}
	switch value := value.Underlying().(type) {
	case *types.Struct:
		l.addFields(prefix, value, parents)
	case interface{ Elem() types.Type }: // a pointer, slice, array or map
		l.addContents(prefix, value.Elem(), parents)
	}
}
