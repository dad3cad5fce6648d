package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

const cart = "package a\n\nfunc Total(items []int) (sum int) {\n\tfor i := 0; i <= len(items); i++ {\n\t\tsum += items[i]\n\t}\n\treturn sum\n}\n"

const (
	wrongLoop = "\tfor i := 0; i <= len(items); i++ {"
	rightLoop = "\tfor i := 0; i < len(items); i++ {"
)

// A fix is a lens's finding with a replacement.
type fix struct {
	file               string
	first, last        int
	quote, replacement string
}

var loopFix = fix{"a.go", 4, 4, wrongLoop, rightLoop}

func (f fix) script(c *modeltest.Call) {
	if c.Lens != "correctness" {
		byMarks(c)
		return
	}
	finding, _ := json.Marshal(report.Finding{
		Severity: report.High, File: f.file, LineStart: f.first, LineEnd: f.last, Title: "Wrong", Evidence: f.quote, Replacement: f.replacement,
	})
	c.Reply(`{"verdict": "needs_work", "security": "none", "data_integrity": "none", "findings": [` + string(finding) + `]}`)
}

// withFix reviews a new file, and returns the report of it.
func withFix(t *testing.T, text string, f fix) (*project, *report.Report) {
	p := newProject(t, f.script).branch("README", "a\n")
	p.Commit(f.file, text)
	return p, p.push(exitHeld, topicByOneLens...)
}

func TestAReplacementIsKeptOnlyIfItAppliesAndParses(t *testing.T) {
	const noFit = "does not fit the quoted lines"
	for name, test := range map[string]struct {
		fix
		kept, why string
	}{
		"as asked":                    {loopFix, rightLoop, ""},
		"with a line ending":          {fix{"a.go", 4, 4, wrongLoop, rightLoop + "\r\n"}, rightLoop, ""},
		"without its indentation":     {fix{"a.go", 4, 4, wrongLoop[1:], rightLoop[1:]}, rightLoop, ""},
		"at the wrong line number":    {fix{"a.go", 7, 7, wrongLoop, rightLoop}, rightLoop, ""},
		"quoted from the diff":        {fix{"a.go", 4, 4, "4+" + wrongLoop, rightLoop}, rightLoop, ""},
		"with part of it quoted":      {fix{"a.go", 4, 4, "i <= len", rightLoop}, rightLoop, ""},
		"of only that part":           {fix{"a.go", 4, 4, "i <= len", "i < len"}, "", noFit},
		"of fewer lines than said":    {fix{"a.go", 4, 5, wrongLoop, rightLoop}, "", noFit},
		"of more lines than said":     {fix{"a.go", 4, 4, wrongLoop + "\nsum += items[i]", rightLoop + "\n\t\tsum += items[i]"}, rightLoop + "\n\t\tsum += items[i]", ""},
		"that moves an unquoted line": {fix{"a.go", 4, 5, wrongLoop, rightLoop + "\n\tsum += items[i]"}, "", noFit},
		"that repeats the next line":  {fix{"a.go", 4, 4, wrongLoop, rightLoop + "\n\t\tsum += items[i]"}, "", noFit},
		"in a code fence":             {fix{"a.txt", 4, 4, wrongLoop, "```\n" + rightLoop + "\n```"}, "", "code fence"},
		"in backticks":                {fix{"a.txt", 4, 4, wrongLoop, "`" + rightLoop[1:] + "`"}, "", "code fence"},
		"as the diff shows it":        {fix{"a.txt", 4, 4, wrongLoop, "4+" + rightLoop}, "", "diff's marks"},
		"that is a placeholder":       {fix{"a.txt", 4, 4, wrongLoop, "N/A"}, "", ""},
		"of unclear indentation":      {fix{"a.go", 5, 5, "sum += items[i]", "n := items[i]\nsum += n"}, "", noFit},
		"with no quote":               {fix{"a.go", 4, 4, "", rightLoop}, "", noFit},
		"of invented code":            {fix{"a.go", 4, 4, "for range nothing {", rightLoop}, "", "not in the file"},
		"that breaks the syntax":      {fix{"a.go", 4, 4, wrongLoop, "\tfor i := range items"}, "", "would not parse"},
		"that changes nothing":        {fix{"a.go", 4, 4, wrongLoop, wrongLoop}, "", "changes nothing"},
		"that hides code":             {fix{"a.go", 4, 4, wrongLoop, rightLoop + " // \u202e"}, "", "invisible"},
		"with the mask in it":         {fix{"a.go", 4, 4, wrongLoop, rightLoop + " // [MASKED-SECRET]"}, "", "secret"},
		"that is very long":           {fix{"a.go", 4, 4, wrongLoop, rightLoop + strings.Repeat(" // x", 3000)}, "", "too long"},
	} {
		t.Run(name, func(t *testing.T) {
			p, r := withFix(t, cart, test.fix)
			assert.Equal(t, "replacement", r.Findings[0].Replacement, test.kept)
			assert.Contains(t, fmt.Sprint(r.Warnings), test.why)
			if test.kept == "" {
				p.refused([]string{"apply", r.Findings[0].ID}, "has no replacement")
			}
		})
	}
}

func TestApplyMakesTheEditOnceAndKeepsTheRestOfTheFile(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	const script = "#!/bin/sh\ncd \"$1\"\nrm -r build"
	for name, test := range map[string]struct {
		fix
		before, after string
	}{
		"one line":        {loopFix, cart, strings.Replace(cart, "<=", "<", 1)},
		"CRLF":            {fix{"a.sh", 2, 2, `cd "$1"`, "set -e\ncd \"$1\""}, crlf(script), crlf("#!/bin/sh\nset -e\ncd \"$1\"\nrm -r build")},
		"no last newline": {fix{"a.sh", 3, 3, "rm -r build", "rm -rf build\nexit"}, script, "#!/bin/sh\ncd \"$1\"\nrm -rf build\nexit"},
		"only a comment":  {fix{"a.sh", 3, 3, "rm -r build", "# Why.\nrm -r build"}, script, "#!/bin/sh\ncd \"$1\"\n# Why.\nrm -r build"},
		"one of two copies": {
			fix{"a.txt", 6, 6, "return nil", "  return err"},
			"a:\n  x\n  return nil\nb:\n  x\n  return nil\n", "a:\n  x\n  return nil\nb:\n  x\n  return err\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, r := withFix(t, test.before, test.fix)
			id, file := r.Findings[0].ID, filepath.Join(p.Dir, test.file)
			assert.Equal(t, "chmod", os.Chmod(file, 0o775), nil)
			assert.Contains(t, p.want(exitPass, "apply", id).stdout, "Edited "+test.file, "\n+ ")
			assert.Equal(t, "the file", p.read(test.file), test.after)
			info, _ := os.Stat(file)
			assert.Equal(t, "its mode", info.Mode().Perm(), 0o775)

			p.refused([]string{"apply", id}, "made already")
			assert.Equal(t, "the file afterwards", p.read(test.file), test.after)
			assert.Equal(t, "status", strings.TrimSpace(p.Git("status", "--short")), "M "+test.file)
		})
	}
}

func TestApplyFollowsCodeThatMovedAndRefusesCodeThatChanged(t *testing.T) {
	p, r := withFix(t, cart, loopFix)
	id := r.Findings[0].ID
	for _, format := range []string{"text", "markdown", "html"} {
		assert.Contains(t, p.want(exitPass, "show", "--format", format).stdout, "for i := 0; i "+map[bool]string{true: "&lt;", false: "<"}[format == "html"]+" len")
	}

	edited := strings.Replace(cart, "items[i]", "items[i-1]", 1)
	p.Write("a.go", edited)
	p.refused([]string{"apply", id}, "has changed since the review")
	assert.Equal(t, "the file", p.read("a.go"), edited)

	p.Write("copy.go", cart)
	p.Git("rm", "-qf", "a.go")
	p.refused([]string{"apply", id}, "no such file")
	p.Link("a.go", "copy.go")
	p.refused([]string{"apply", id}, "is a link")
	assert.Equal(t, "the link's target", p.read("copy.go"), cart)

	assert.Equal(t, "remove", os.Remove(filepath.Join(p.Dir, "a.go")), nil)
	p.Write("a.go", "// Package a.\n"+cart)
	assert.Contains(t, p.want(exitPass, "apply", id, "--format", "json").stdout, `"line": 5`)
	assert.Contains(t, p.read("a.go"), rightLoop)
}

func TestApplyNeverChoosesBetweenCopiesThatLookTheSame(t *testing.T) {
	block := "a: 1\nb: 2\nverify: false\nc: 3\nd: 4\n"
	p, r := withFix(t, block+block, fix{"a.txt", 8, 8, "verify: false", "verify: true"})
	p.Write("a.txt", code("above", 5)+block+block)
	p.refused([]string{"apply", r.Findings[0].ID}, "same code twice")
}

func TestARefutedFindingOffersNoEdit(t *testing.T) {
	p := newProject(t, func(c *modeltest.Call) {
		if c.Lens == report.CheckLens {
			c.Reply(refutation("a.go", "return sum"))
		} else {
			loopFix.script(c)
		}
	}).branch("README", "a\n")
	p.Commit("a.go", cart)
	p.refused([]string{"apply", p.push(exitPass, topicByOneLens...).Findings[0].ID}, "refuted")
	assert.Lacks(t, p.want(exitPass, "show").stdout, "lensgate apply")
}

func TestACarriedBlockerKeepsItsReplacementOnlyWhileItsLinesAreTheSame(t *testing.T) {
	script := &switchable{}
	script.set(loopFix.script)
	p := newProject(t, script.answer).branch("README", "a\n")
	p.Commit("a.go", cart)
	p.push(exitHeld, topicByOneLens...)

	script.set(byMarks)
	p.Commit("a.go", "// Package a.\n"+cart)
	f := p.push(exitHeld, topicByOneLens...).Findings[0]
	assert.Equal(t, "the carried finding", fmt.Sprint(f.LineStart, f.Replacement), "5"+rightLoop)

	p.Commit("a.go", strings.Replace(cart, wrongLoop, "\t"+wrongLoop, 1))
	assert.Equal(t, "after it is indented anew", p.push(exitHeld, topicByOneLens...).Findings[0].Replacement, "")
}
