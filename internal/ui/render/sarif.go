package render

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/report"
)

type object = map[string]any

// sarif returns a report as a SARIF 2.1.0 log. A rule is a lens.
//
// Code scanning ignores suppressions, and would keep an alert open. So a waived or refuted
// finding is no result, and is listed among the run's properties instead.
func sarif(r *report.Report) object {
	results, released, rules := []object{}, []object{}, []object{}
	var ruleIDs []string
	for _, f := range r.Findings {
		rule := cmp.Or(cmp.Or(f.Lenses...), "lensgate") // the first lens that reported it
		result := sarifResult(r, f, rule)
		if why, isReleased := releaseOf(r, f); isReleased {
			result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": prose(why)}}
			released = append(released, result)
			continue
		}
		if !slices.Contains(ruleIDs, rule) {
			ruleIDs = append(ruleIDs, rule)
			rules = append(rules, sarifRule(rule))
		}
		results = append(results, result)
	}

	invocation := object{"executionSuccessful": r.Verdict != report.Failed, "toolExecutionNotifications": sarifNotices(r)}
	driver := object{"name": "lensgate", "informationUri": "https://github.com/lensgate/lensgate", "rules": rules}
	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": driver},
			"results":     results,
			"invocations": []object{invocation},
			"properties":  object{"review": r.ID, "verdict": r.Verdict, "gate": r.Gate, "dryRun": r.DryRun, "released": released},
		}},
	}
}

// sarifNotices lists what went unread, and the warnings.
func sarifNotices(r *report.Report) []object {
	notices := []object{}
	notify := func(level, text string) {
		notices = append(notices, object{"level": level, "message": sarifMessage(text)})
	}
	if isRulesOnly(r) {
		notify("warning", noModel)
	}
	for _, lens := range r.Lenses {
		if lens.Status == report.LensFailed {
			notify("error", "lens "+lens.ID+" failed: "+lens.Error)
		}
	}
	for _, f := range r.Files {
		if f.Status == report.FileSkipped || f.Status == report.FileFailed {
			notify("note", f.Path+" was not read: "+f.Reason)
		}
	}
	for _, warning := range r.Warnings {
		notify("warning", warning)
	}
	return notices
}

// releaseOf returns the reason for which a finding is waived or refuted, if it is.
func releaseOf(r *report.Report, f report.Finding) (why string, released bool) {
	for _, w := range r.Waivers {
		if f.Waived && w.Finding == f.ID {
			return w.Reason, true
		}
	}
	if f.Refuted() {
		return "Second check: " + CheckLine(f), true
	}
	return "", f.Waived
}

func sarifRule(id string) object {
	about := cmp.Or(map[string]string{
		"correctness":        "A model found code that may not do what it is meant to.",
		"security":           "A model found code that may let an attacker in, or a secret out.",
		"performance":        "A model found code that may waste time or memory.",
		"simplicity":         "A model found code that could be simpler.",
		"tests":              "A model found behaviour that no test would catch breaking.",
		report.SynthesisLens: "A model found parts of the change that do not fit together.",
		report.RulesLens:     "A built-in rule, which needs no model, matched the change.",
	}[id], "A reviewer of this project's own reported it.")
	help := about + " The alert's message says what fails, and how to fix it. An alert of level error holds the gate. " +
		"If it is wrong, waive it in lensgate: dismissing the alert releases nothing."
	return object{
		"id": id, "shortDescription": object{"text": "lensgate: " + id}, "fullDescription": object{"text": about},
		"help": object{"text": help, "markdown": help},
	}
}

func sarifResult(r *report.Report, f report.Finding, rule string) object {
	level := "note"
	if f.Blocks() {
		level = "error"
	} else if f.Severity == report.Medium {
		level = "warning"
	}
	return object{
		"ruleId": rule, "level": level,
		"message":   sarifFinding(f),
		"locations": []object{{"physicalLocation": sarifLocation(r, f)}},
		// Code scanning follows an alert by primaryLocationLineHash alone.
		"partialFingerprints": object{"lensgate/v1": f.ID, "primaryLocationLineHash": f.ID + ":1"},
		"properties":          object{"severity": f.Severity, "category": f.Category, "lenses": f.Lenses},
	}
}

// sarifLocation gives every finding a file and a line, since code scanning rejects a whole log
// for one result without. A finding about the whole change is put at the top of its first file.
func sarifLocation(r *report.Report, f report.Finding) object {
	file, first, last := strings.TrimLeft(f.File, "/"), max(f.LineStart, 1), f.LineEnd
	if file == "" {
		file, first, last = ".", 1, 1
		kept := slices.IndexFunc(r.Files, func(f report.File) bool { return f.Kind != string(diff.Deleted) })
		if len(r.Files) > 0 {
			file = strings.TrimLeft(r.Files[max(kept, 0)].Path, "/")
		}
	}
	// As a relative reference: no name can turn it into a URL with a host.
	segments := strings.Split(file, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	return object{
		"artifactLocation": object{"uri": strings.Join(segments, "/"), "uriBaseId": "%SRCROOT%"},
		"region":           object{"startLine": first, "endLine": max(first, last)},
	}
}

// sarifSyntax escapes embedded links and placeholders, which plain messages have.
var sarifSyntax = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(text string) object { return object{"text": sarifSyntax.Replace(prose(text))} }

// sarifFinding adds a Markdown form if the fix has code, which a viewer would reflow in plain text.
func sarifFinding(f report.Finding) object {
	paragraphs := []string{prose(f.Title), prose(f.Detail), strings.Join(plainFix(f.Suggestion), "\n")}
	paragraphs = slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" })
	message := object{"text": sarifSyntax.Replace(strings.Join(paragraphs, "\n\n"))}
	if slices.ContainsFunc(FixParts(f.Suggestion), func(part FixPart) bool { return part.Code }) {
		markdown := MarkdownText(f.Title) + "\n\n" + MarkdownText(f.Detail) + "\n\n" +
			markdownFix("**Fix:**", f.Suggestion, MarkdownText)
		message["markdown"] = strings.NewReplacer("{", "{{", "}", "}}").Replace(strings.TrimSpace(markdown))
	}
	return message
}
