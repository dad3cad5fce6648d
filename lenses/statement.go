package lenses

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/report"
)

// A Statement is what a reply says about security or about data integrity.
type Statement struct {
	Category string // the name of its field
	Text     string
}

// These patterns never let a doubtful statement pass. They spare the plain
// all-clears a second call, and tell a finding from a failed review after one.
var (
	// allClear matches the ways that a statement opens when it found nothing.
	// "No check on the path" must not match, so the nouns are listed.
	allClear = regexp.MustCompile(`^(none|nothing( of note| to report)?|n/?a|not applicable|clean|ok|(i found |found |there (are|is|were) )?no ` +
		`((new|known|obvious|apparent|significant|relevant|direct|security|data|integrity|related|or|and)[ _-])*` +
		`(issues?|problems?|concerns?|risks?|vulnerabilit(y|ies)|findings?|defects?|flaws?|impact|implications))` +
		`( (was|were|is|are))?( (found|identified|detected|noted|observed|seen|introduced|present|apparent))?` +
		`( (in|with|for|from|by) (this|these|the) (\w+ )?(changes?|diff|code|batch|patch|files?|lines)( shown)?| here)?(\s*[.,;:!(—–]|\s+-|$)`)
	looseAllClear = regexp.MustCompile(`^(no|no [\w -]*(relevant|related|sensitive) (changes?|code))\s*([.,;:]|$)|` +
		`^(this|the) (change|diff|code|patch) (has|introduces|raises|poses) no [\w -]*(impact|issues|risks?|concerns|implications)\b|` +
		`^(keine? |nichts|aucune? |rien |ningun|no se (han )?(encontr|detect)|nessun|nenhum|geen |brak |нет|не (найдено|обнаружено|выявлено)|` +
		`无|没有|未发现|なし|없음)|(ありません|見つかりませんでした|なし|없습니다)。?$`)
	contrast = regexp.MustCompile(`\b(but|however|except|although|though|yet|other than|apart from|aside from|besides)\b`)
	alarm    = regexp.MustCompile(`leak|inject|expos|bypass|corrupt|overwrit|unsafe|insecure|vulnerab|plain.?text|attacker|\b(logged|lost|loses?|race)\b|to the logs?\b`)
	negation = regexp.MustCompile(`\b(no|not|never|nothing|prevents?|fixes|avoids?)\b|n't`)
)

func plainly(statement string) string {
	return strings.ToLower(strings.Trim(statement, " \t\n*`\"'.!"))
}

// isAllClear reports whether a statement says "none found" and nothing more.
func isAllClear(statement string) bool {
	statement = plainly(statement)
	return allClear.FindString(statement) == statement
}

// describesProblem is false for a statement that opens as an all-clear and raises no alarm.
func describesProblem(statement string) bool {
	statement = plainly(statement)
	opening := cmp.Or(allClear.FindString(statement), looseAllClear.FindString(statement))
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

// readStatements lists the doubtful statements, and adds a high finding for each that
// seems to describe a problem.
func (r *Reply) readStatements(o fields) {
	for _, category := range []string{"security", "data_integrity"} {
		text := o.text(category)
		stated := report.Finding{Severity: report.High, Category: category, Detail: text}
		if isAllClear(text) || slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return covers(f, stated) }) {
			continue
		}
		r.Doubtful = append(r.Doubtful, Statement{category, text})
		if describesProblem(text) {
			r.Findings = append(r.Findings, stated)
		}
	}
}

// covers reports whether a finding accounts for a statement.
func covers(f, stated report.Finding) bool {
	f.Evidence = "" // a statement may well be in the code's own words
	if f.Severity.Blocks() {
		return f.Category == stated.Category || report.SameDefect(stated, f)
	}
	return f.File != "" && f.Title != "" && report.SameDefect(stated, f)
}
