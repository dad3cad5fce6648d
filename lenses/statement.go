package lenses

import (
	"regexp"
	"strings"

	"github.com/lensgate/lensgate/report"
)

var (
	// allClear matches the ways that a statement opens when it found nothing.
	// "No check on the path" must not match, so the nouns are listed.
	allClear = regexp.MustCompile(`^(none|nothing( of note| to report)?|n/?a|not applicable|clean|ok|(i found |found |there (are|is|were) )?no ` +
		`((new|known|obvious|apparent|significant|relevant|direct|security|data|integrity|related|or|and)[ _-])*` +
		`(issues?|problems?|concerns?|risks?|vulnerabilit(y|ies)|findings?|defects?|flaws?|impact|implications))` +
		`( (was|were|is|are))?( (found|identified|detected|noted|observed|seen|introduced|present|apparent))?` +
		`( (in|with|for|from|by) (this|these|the) (\w+ )?(changes?|diff|code|batch|patch|files?|lines)( shown)?| here)?(\s*[.,;:!(—–]|\s+-|$)`)
	contrast = regexp.MustCompile(`\b(but|however|except|although|though|yet|other than|apart from|aside from|besides)\b`)
	alarm    = regexp.MustCompile(`leak|inject|expos|bypass|corrupt|overwrit|unsafe|insecure|vulnerab|plain.?text|attacker|\b(logged|lost|loses?|race)\b|to the logs?\b`)
	negation = regexp.MustCompile(`\b(no|not|never|nothing|prevents?|fixes|avoids?)\b|n't`)
	referral = regexp.MustCompile(`\b(see|per|as) (\w+ ){0,2}(findings?|above|below)\b`)
)

// describesProblem reports whether a statement says anything but "none found".
func describesProblem(statement string) bool {
	statement = strings.ToLower(strings.Trim(statement, " \t\n*`\"'"))
	opening := allClear.FindString(statement)
	if opening == "" {
		return statement != ""
	}
	for clause := range strings.FieldsFuncSeq(statement[len(opening):], func(r rune) bool { return r == '.' || r == ';' }) {
		if contrast.MatchString(clause) || alarm.MatchString(clause) && !negation.MatchString(clause) {
			return true
		}
	}
	return false
}

// uncovered turns a statement into a high finding, unless it is an all-clear or
// one of the findings already covers it.
func uncovered(category, statement string, findings []report.Finding) []report.Finding {
	if !describesProblem(statement) {
		return nil
	}
	stated := report.Finding{
		Severity: report.High,
		Category: category,
		Detail:   statement,
	}
	for _, f := range findings {
		f.Evidence = "" // a statement may well be in the code's own words
		related := f.Category == category && (f.Severity.Blocks() || referral.MatchString(strings.ToLower(statement)))
		if f.Severity != "" && (related || report.SameDefect(stated, f)) && (f.Severity.Blocks() || f.File != "" && f.Title != "") {
			return nil
		}
	}
	return []report.Finding{stated}
}
