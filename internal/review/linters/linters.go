package linters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/decode"
	"github.com/lensgate/lensgate/internal/review/evidence"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// mostKept bounds the findings of one tool in one file of results.
const mostKept = 300

// A Log is one SARIF file, read. Its other fields are as in pipeline.SARIF.
type Log struct {
	Runs     []Run
	Name     string
	Root     string
	Folders  []string
	Checkout func(path string) []byte
}

// An Import is what a review takes from one tool's run.
type Import struct {
	report.Import
	// Findings are the results on changed lines.
	Findings []report.Finding
	// Others are the rest of the results in the files that the review reads.
	Others []report.Finding
	// Foreign has the files of which the tool seems to have read another text than the review does.
	Foreign  []string
	Warnings []string
}

// Take places the results of some logs in a change. reserved has the names of the other
// reviewers, so that a tool with the same name can be told apart.
func Take(logs []Log, code *evidence.Code, reserved []string) (imports []Import, err error) {
	var files []string
	if len(logs) > 0 && code.Change.Head != nil {
		files, err = code.Change.Head.Paths()
		if err != nil {
			return nil, fmt.Errorf("list the files, to place the imported results: %w", err)
		}
	}
	files = slices.Clip(files)
	for _, row := range code.Change.Rows {
		files = append(files, row.Path)
	}
	skippedByRule := map[string]bool{}
	for _, row := range code.Change.Ledger {
		skippedByRule[row.Path] = row.Status == report.FileSkipped && !code.Excluded(row.Path)
	}
	for _, log := range logs {
		paths := newPlacer(files, log.Root)
		for _, run := range log.Runs {
			t := &importer{code: code, log: log, changed: map[string]*changedFile{}, skippedByRule: skippedByRule}
			t.Tool, t.File, t.Suppressed = toolName(run.Tool, code, reserved), log.Name, run.Suppressed
			t.Results = len(run.Results) + run.Suppressed
			paths.chooseFolder(run.Results, log.Folders)
			for _, result := range run.Results {
				t.add(result, paths.place(result.Paths))
			}
			t.finish()
			imports = append(imports, t.Import)
		}
	}
	return imports, nil
}

func toolName(given string, code *evidence.Code, reserved []string) string {
	const longest = 60
	name := shorten.Text(lenses.Visible(code.Mask.Any(given)), longest)
	if slices.ContainsFunc(reserved, func(other string) bool { return strings.EqualFold(other, name) }) {
		name += " (linter)"
	}
	return name
}

// An importer sorts the results of one run into those that become findings and the rest.
type importer struct {
	Import
	code    *evidence.Code
	log     Log
	changed map[string]*changedFile // nil for a file that the review does not read
	// skippedByRule has the changed files that nothing reads, though the team has not excluded them.
	skippedByRule map[string]bool

	kept []placed
	// These have the paths that each warning names.
	unplaced, guessed, passedOver, skipped []string
}

// A placed result has its file, and its lines as they are in the reviewed text.
type placed struct {
	Result
	file string
}

func (t *importer) add(result Result, where placement) {
	if where.file != "" {
		if t.keep(result, where.file) {
			return
		}
		t.Elsewhere++
		if t.skippedByRule[where.file] {
			t.skipped = append(t.skipped, where.file)
		}
		for _, other := range where.others {
			if _, changed := t.onChangedLines(result, other); changed {
				t.passedOver = append(t.passedOver, where.file+" and not "+other)
			}
		}
		return
	}
	// If the path could mean several files, it is taken to mean one in which the result is on a changed line.
	for _, other := range where.others {
		if t.keep(result, other) {
			t.guessed = append(t.guessed, result.Paths[0]+" to be "+other)
			return
		}
	}
	if len(where.others) > 0 || where.untracked {
		t.Elsewhere++
		return
	}
	t.Unplaced++
	name := "no location"
	if len(result.Paths) > 0 {
		name = result.Paths[0]
	}
	summary := firstLine(cmp.Or(result.Message, result.Rule))
	t.unplaced = append(t.unplaced, fmt.Sprintf("%s (%s: %s)", name, result.Severity, summary))
}

// keep reports whether a result is on changed lines of a file, and keeps it if so.
func (t *importer) keep(result Result, file string) bool {
	result, changed := t.onChangedLines(result, file)
	if changed {
		t.kept = append(t.kept, placed{result, file})
	} else if t.changed[file] != nil {
		t.Others = append(t.Others, placed{result, file}.bareFinding())
	}
	return changed
}

func (t *importer) onChangedLines(result Result, file string) (moved Result, changed bool) {
	if _, known := t.changed[file]; !known {
		t.changed[file] = t.readFile(file)
	}
	c := t.changed[file]
	if c == nil {
		return result, false
	}
	if t.Tool == "ruff" && decode.IsNotebook(file) { // it counts the lines of the cells, and not those of the file
		result.First, result.Last = 0, 0
	}
	moved, ok := c.move(result)
	// A tool may put a missing line ending just past the last line. Anything further is of other code.
	pastTheEnd := t.code.Change.Head != nil && len(c.lines) > 0 && moved.First > len(c.lines)+1
	if c.foreign || pastTheEnd {
		t.Foreign = append(t.Foreign, file)
	}
	return moved, ok && c.touches(moved)
}

func (t *importer) readFile(file string) *changedFile {
	f := t.code.Change.File(file)
	if f == nil || f.Kind == diff.Deleted || !slices.Contains(t.code.Change.Read, f) {
		return nil
	}
	var seen []byte
	// A patch has no whole text to compare with, and a notebook is reviewed in another form than it is stored.
	if t.log.Checkout != nil && t.code.Change.Head != nil && !decode.IsNotebook(file) {
		seen = t.log.Checkout(file)
	}
	return newChangedFile(f, t.code.Lines(file), seen)
}

func (p placed) bareFinding() report.Finding {
	return report.Finding{Severity: p.Severity, Category: p.Rule, File: p.file, LineStart: p.First, LineEnd: p.Last}
}

// finish makes findings of the kept results, and words the warnings.
func (t *importer) finish() {
	t.Kept = len(t.kept)
	slices.SortStableFunc(t.kept, t.blockersFirst)
	for i, p := range t.kept {
		if i < mostKept {
			t.Findings = append(t.Findings, t.finding(p))
		} else {
			t.Others = append(t.Others, p.bareFinding())
		}
	}
	// One finding stands for the rest. It is made from the first of them, which blocks if any of them does.
	if more := len(t.kept) - mostKept; more > 0 {
		rest := t.kept[mostKept]
		rest.Message = fmt.Sprintf("%d more results on changed lines are not listed, the worst being: %s", more, rest.Message)
		rest.Rule, rest.Help, rest.First, rest.Last = "", "", 0, 0
		t.Findings = append(t.Findings, t.finding(rest))
	}
	for _, f := range t.code.Change.Read {
		if t.log.Checkout != nil && t.changed[f.Path] == nil {
			t.changed[f.Path] = t.readFile(f.Path)
		}
		if c := t.changed[f.Path]; c != nil && c.foreign {
			t.Foreign = append(t.Foreign, f.Path)
		}
	}

	t.warn(t.unplaced, fmt.Sprintf("%d result(s) are in no file of the repository, and were left out", t.Unplaced))
	t.warn(t.skipped, "results were left out of changed files that the review skips")
	t.warn(t.guessed, "some paths fit no file exactly, or several; took")
	t.warn(t.passedOver, "some paths fit several files, and the tool's folder is not known; if this is wrong, write the "+
		"results into the folder where the tool runs. Took")
	t.warn(t.Foreign, "the tool seems to have read other code than is reviewed, so results may be missing or misplaced in")
}

func (t *importer) blockersFirst(a, b placed) int {
	rank := func(p placed) int {
		rank := slices.Index(report.Severities(), p.Severity)
		if !p.Severity.Reaches(t.code.BlockAt(p.file)) {
			rank += len(report.Severities())
		}
		return rank
	}
	return rank(a) - rank(b)
}

func (t *importer) warn(items []string, what string) {
	const mostScanned, longest = 11, 300
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	for i := range items[:min(len(items), mostScanned)] {
		items[i] = shorten.Text(lenses.Visible(t.code.Mask.Any(items[i])), longest)
	}
	if len(items) > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s in %s: %s: %s", t.Tool, t.File, what, shorten.List(items)))
	}
}

// finding quotes the reviewed code and never the tool's snippet, which a secret scanner fills with the secret.
func (t *importer) finding(p placed) report.Finding {
	const mostQuoted, longestRule, longestMessage = 5, 100, 16_000
	mask := t.code.Mask
	f := p.bareFinding()
	f.Category = shorten.Text(oneLine(mask.Any(diff.Text(p.Rule))), longestRule)
	text := strings.TrimSpace(mask.Any(diff.Text(shorten.Text(p.Message, longestMessage))))
	f.Title = cmp.Or(firstLine(text), "A result with no message")
	f.Detail = "Reported by " + t.Tool + "."
	if f.Category != "" {
		f.Title = f.Category + ": " + f.Title
	}
	if strings.Contains(text, "\n") || len(f.Title) > 200 {
		f.Detail += " " + text
	}
	if p.Help != "" {
		f.Detail += " See " + mask.Any(diff.Text(p.Help))
	}
	var quoted []string
	for n := p.First; n > 0 && n <= p.Last && len(quoted) < mostQuoted; n++ {
		quoted = append(quoted, t.code.Line(p.file, n))
	}
	f.Evidence = diff.Text(strings.TrimSpace(strings.Join(quoted, "\n")))
	f.LineEnd = min(f.LineEnd, max(len(t.changed[p.file].lines), f.LineStart))

	rule := f.Category
	f = t.code.PrepareFindings([]report.Finding{f}, report.FromLinter, t.Tool)[0]
	f.Origins[0].Rule, f.Origins[0].Import = rule, t.File
	return f
}

func firstLine(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return oneLine(first)
}
