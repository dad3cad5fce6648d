// Package linters takes other tools' results into a review: it reads their SARIF, finds the
// files that their paths mean, and keeps the results that are on changed lines.
package linters

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/review/typed"
	"github.com/lensgate/lensgate/report"
)

// MaxSize is the size of the largest SARIF file, in bytes.
const MaxSize = 50 << 20

// A Run is all that one tool reported in one file.
type Run struct {
	Tool    string
	Results []Result
	// Suppressed counts the results that the tool itself marks as suppressed, passed or gone.
	Suppressed int
}

// A Result is one of a tool's findings. Its text is the tool's, and is not yet masked.
type Result struct {
	Rule, Message, Help string
	Severity            report.Severity
	// Paths are the ways to read its location, likeliest first: with forward slashes, absolute or
	// from some folder. There are none if it has no location.
	Paths []string
	// First and Last are its lines, or 0 if it is about a whole file.
	First, Last int
	// Unparsed is set if it says that the tool could not read the file, and so missed all else in it.
	Unparsed bool
}

// These types are the part of SARIF 2.1.0 that is read.
type (
	sarifLog struct {
		Version string
		Runs    []sarifRun
	}
	sarifRun struct {
		Tool struct {
			Driver     component
			Extensions []component
		}
		Results            []sarifResult
		Invocations        []invocation
		Artifacts          []struct{ Location artifactLocation }
		OriginalURIBaseIDs map[string]artifactLocation
	}
	component struct {
		Name                 string
		Rules                []rule
		GlobalMessageStrings map[string]message
	}
	rule struct {
		ID, HelpURI          string
		DefaultConfiguration struct{ Level string }
		MessageStrings       map[string]message
	}
	ruleReference struct {
		ID            string
		Index         *int
		ToolComponent struct{ Index *int }
	}
	invocation struct {
		ExecutionSuccessful                                        *bool
		ToolExecutionNotifications, ToolConfigurationNotifications []struct{ Message message }
		RuleConfigurationOverrides                                 []struct {
			Descriptor    ruleReference
			Configuration struct{ Level string }
		}
	}
	sarifResult struct {
		RuleID                     string
		RuleIndex                  *int
		Rule                       ruleReference
		Kind, Level, BaselineState string
		Message                    message
		Suppressions               []struct{ Status string }
		Locations                  []struct {
			PhysicalLocation struct {
				ArtifactLocation artifactLocation
				Region           struct{ StartLine, EndLine, EndColumn int }
			}
		}
	}
	message struct {
		Text, Markdown, ID string
		Arguments          []string
	}
)

// Parse reads a SARIF 2.1.0 file. Whatever leaves it in doubt that the tools ran to their
// end is an error, so that a broken file cannot pass for a clean one.
func Parse(data []byte) ([]Run, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is over %d MB, which is the limit; run the tool on the changed files only", MaxSize>>20)
	}
	all, err := readLogs(typed.Text(data))
	if err != nil {
		return nil, err
	}
	var runs []Run
	for i := range all {
		run, err := all[i].read()
		if err != nil {
			return nil, err
		}
		same := slices.IndexFunc(runs, func(other Run) bool { return other.Tool == run.Tool })
		if same < 0 {
			runs = append(runs, run)
			continue
		}
		runs[same].Results = append(runs[same].Results, run.Results...)
		runs[same].Suppressed += run.Suppressed
	}
	return runs, nil
}

// readLogs returns the runs of every log in a text. Plain words may follow the last, since
// golangci-lint adds its totals to its standard output.
func readLogs(text string) (runs []sarifRun, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty, so the tool wrote no results; see that the tool ran")
	}
	for len(runs) == 0 || strings.Contains(text, "{") {
		var log sarifLog
		decoder := json.NewDecoder(strings.NewReader(text))
		err := decoder.Decode(&log)
		var mistyped *json.UnmarshalTypeError
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("it is cut off before its end; run the tool again")
		case errors.As(err, &mistyped):
			return nil, fmt.Errorf("it is not SARIF (%s is a JSON %s); choose the tool's SARIF format",
				cmp.Or(mistyped.Field, "the whole"), mistyped.Value)
		case err != nil:
			return nil, fmt.Errorf("it is not JSON (%w); have the tool write SARIF to a file of its own", err)
		case log.Version != "" && !strings.HasPrefix(log.Version, "2.1"):
			return nil, fmt.Errorf("its version is %.20q, and only SARIF 2.1.0 is read", log.Version)
		case len(log.Runs) == 0:
			return nil, errors.New("it has no SARIF runs, so it does not show that a tool ran; choose the tool's SARIF format")
		}
		runs = append(runs, log.Runs...)
		text = text[decoder.InputOffset():]
	}
	return runs, nil
}

// ruffUnparsed has the rules by which ruff, in one version or another, gives up on a file.
var ruffUnparsed = []string{"invalid-syntax", "E999", "E902", ""}

func (r *sarifRun) read() (Run, error) {
	run := Run{Tool: oneLine(r.Tool.Driver.Name)}
	if run.Tool == "" {
		return run, errors.New("a run does not name its tool (tool.driver.name)")
	}
	for _, call := range r.Invocations {
		if call.ExecutionSuccessful != nil && !*call.ExecutionSuccessful {
			return run, fmt.Errorf("%s says that it failed%s; mend that, and run it again", run.Tool, call.firstNotice())
		}
	}
	// In SARIF an empty list means that the tool found nothing, and no list means that it did not look.
	if r.Results == nil {
		return run, fmt.Errorf("%s gave no list of results, not even an empty one, so it did not finish; run it again", run.Tool)
	}
	for _, given := range r.Results {
		if given.isSuppressed() {
			run.Suppressed++
			continue
		}
		result, err := r.readResult(given)
		if err != nil {
			return run, fmt.Errorf("a result of %s %w", run.Tool, err)
		}
		// golangci-lint runs no linter at all on code that does not compile, and says so only by this rule.
		if run.Tool == "golangci-lint" && result.Rule == "typecheck" {
			return run, fmt.Errorf("%s could not compile the code, so none of its linters ran; mend that, and run it again: %s",
				run.Tool, oneLine(result.Message))
		}
		result.Unparsed = run.Tool == "ruff" && slices.Contains(ruffUnparsed, result.Rule)
		run.Results = append(run.Results, result)
	}
	return run, nil
}

func (call invocation) firstNotice() string {
	for _, notice := range slices.Concat(call.ToolExecutionNotifications, call.ToolConfigurationNotifications) {
		if text := oneLine(notice.Message.Text); text != "" {
			return " (" + text + ")"
		}
	}
	return ""
}

// isSuppressed does not count a suppression that is rejected, or still under review.
func (r sarifResult) isSuppressed() bool {
	if r.Kind == "pass" || r.Kind == "notApplicable" || r.BaselineState == "absent" {
		return true
	}
	for _, s := range r.Suppressions {
		if s.Status != "" && s.Status != "accepted" {
			return false
		}
	}
	return len(r.Suppressions) > 0
}

var severities = map[string]report.Severity{
	"error": report.High, "warning": report.Medium, "note": report.Low, "none": report.Nit,
}

func (r *sarifRun) readResult(given sarifResult) (Result, error) {
	reference := given.Rule
	reference.ID = cmp.Or(given.RuleID, reference.ID)
	reference.Index = cmp.Or(given.RuleIndex, reference.Index)
	rule := r.ruleOf(reference)
	result := Result{Rule: cmp.Or(reference.ID, rule.ID), Help: rule.HelpURI, Message: r.textOf(given.Message, rule)}

	level := r.levelOf(given, rule, result.Rule)
	result.Severity = severities[strings.ToLower(level)]
	if result.Severity == "" {
		return result, fmt.Errorf("has the level %.20q; SARIF's are error, warning, note and none", level)
	}
	for _, location := range given.Locations {
		result.Paths = r.pathsOf(location.PhysicalLocation.ArtifactLocation)
		if len(result.Paths) == 0 {
			continue
		}
		region := location.PhysicalLocation.Region
		if region.StartLine > 0 {
			// A region ends before its last column, so one that ends at the first has none of that line.
			if region.EndColumn == 1 {
				region.EndLine--
			}
			result.First, result.Last = region.StartLine, max(region.EndLine, region.StartLine)
		}
		break
	}
	return result, nil
}

// ruleOf returns the zero rule if the tool does not describe it.
func (r *sarifRun) ruleOf(reference ruleReference) rule {
	components := append([]component{r.Tool.Driver}, r.Tool.Extensions...)
	if extension, ok := itemAt(r.Tool.Extensions, reference.ToolComponent.Index); ok {
		components = []component{extension}
	}
	found, ok := itemAt(components[0].Rules, reference.Index)
	if ok && strings.HasPrefix(cmp.Or(reference.ID, found.ID), found.ID) {
		return found
	}
	for _, c := range components {
		if i := slices.IndexFunc(c.Rules, func(candidate rule) bool { return candidate.ID == reference.ID }); i >= 0 {
			return c.Rules[i]
		}
	}
	return rule{}
}

// itemAt returns the item at an index that may be missing or out of range.
func itemAt[T any](list []T, index *int) (item T, ok bool) {
	if index == nil || *index < 0 || *index >= len(list) {
		return item, false
	}
	return list[*index], true
}

// levelOf follows the standard: the result's own level, then its rule's in this run, then its rule's default.
func (r *sarifRun) levelOf(given sarifResult, rule rule, id string) string {
	if given.Level != "" {
		return given.Level
	}
	if given.Kind != "" && given.Kind != "fail" {
		return "none"
	}
	for _, call := range r.Invocations {
		for _, override := range call.RuleConfigurationOverrides {
			if override.Configuration.Level != "" && cmp.Or(override.Descriptor.ID, r.ruleOf(override.Descriptor).ID) == id {
				return override.Configuration.Level
			}
		}
	}
	return cmp.Or(rule.DefaultConfiguration.Level, "warning")
}

func (r *sarifRun) textOf(m message, rule rule) string {
	const mostArguments, longestArgument, longestPattern = 20, 1000, 4000
	text := cmp.Or(m.Text, m.Markdown, rule.MessageStrings[m.ID].Text, r.Tool.Driver.GlobalMessageStrings[m.ID].Text)
	if len(m.Arguments) == 0 {
		return text
	}
	pairs := []string{"{{", "{", "}}", "}"}
	for i, argument := range m.Arguments[:min(len(m.Arguments), mostArguments)] {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", shorten.Text(argument, longestArgument))
	}
	return strings.NewReplacer(pairs...).Replace(shorten.Text(text, longestPattern))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
