package render

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

type object = map[string]any

// sarif returns a report as a SARIF 2.1.0 log. A rule is a lens.
func sarif(r *report.Report) object {
	results, rules := []object{}, []object{}
	var ruleIDs []string
	for _, f := range r.Findings {
		rule := cmp.Or(append(slices.Clone(f.Lenses), "lensgate")...)
		if !slices.Contains(ruleIDs, rule) {
			ruleIDs = append(ruleIDs, rule)
			rules = append(rules, object{"id": rule, "shortDescription": object{"text": "lensgate: " + rule}})
		}
		results = append(results, sarifResult(r, f, rule))
	}

	notices := []object{}
	notify := func(level, text string) {
		notices = append(notices, object{"level": level, "message": sarifMessage(text)})
	}
	if rulesOnly(r) {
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

	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "lensgate", "informationUri": "https://github.com/lensgate/lensgate", "rules": rules}},
			"results":     results,
			"invocations": []object{{"executionSuccessful": r.Verdict != report.Failed, "toolExecutionNotifications": notices}},
			"properties":  object{"review": r.ID, "verdict": r.Verdict, "gate": r.Gate, "dryRun": r.DryRun},
		}},
	}
}

func sarifResult(r *report.Report, f report.Finding, rule string) object {
	level := "note"
	if f.Severity.Blocks() {
		level = "error"
	} else if f.Severity == report.Medium {
		level = "warning"
	}
	result := object{
		"ruleId": rule, "level": level,
		"message":             sarifFinding(f),
		"partialFingerprints": object{"lensgate/v1": f.ID},
		"properties":          object{"severity": f.Severity, "category": f.Category, "lenses": f.Lenses},
	}
	if f.File != "" {
		// As a relative reference: no name can turn it into a URL with a host.
		segments := strings.Split(strings.TrimLeft(f.File, "/"), "/")
		for i, segment := range segments {
			segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
		}
		location := object{"artifactLocation": object{"uri": strings.Join(segments, "/"), "uriBaseId": "%SRCROOT%"}}
		if f.LineStart > 0 {
			location["region"] = object{"startLine": f.LineStart, "endLine": max(f.LineEnd, f.LineStart)}
		}
		result["locations"] = []object{{"physicalLocation": location}}
	}
	if f.Refuted() {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": prose("Second check: " + CheckLine(f))}}
	}
	for _, w := range r.Waivers {
		if w.Finding == f.ID {
			result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": prose(w.Reason)}}
		}
	}
	return result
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
