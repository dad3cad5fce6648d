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

// An all-clear is a statement that says that nothing was found. A plain one needs no further
// call. The model is asked about any other statement, so these patterns never let one pass.
// If it is still in doubt after that call, they decide between a finding and a failed review.
var (
	// allClear matches the ways that a statement opens when it found nothing.
	// "No check on the path" must not match, so the nouns are listed.
	allClear = regexp.MustCompile(`^(none|nothing( of note| to report)?|n/?a|not applicable|clean|ok|` +
		`(i found |found |there (are|is|were) )?no ` +
		`((new|known|obvious|apparent|significant|relevant|direct|security|data|integrity|related|or|and)[ _-])*` +
		`(issues?|problems?|concerns?|risks?|vulnerabilit(y|ies)|findings?|defects?|flaws?|impact|implications))` +
		`( (was|were|is|are))?( (found|identified|detected|noted|observed|seen|introduced|present|apparent))?` +
		`( (in|with|for|from|by) (this|these|the) (\w+ )?(changes?|diff|code|batch|patch|files?|lines)( shown)?| here)?` +
		`(\s*[.,;:!(—–]|\s+-|$)`)
	// looseAllClear matches freer openings with the same sense, and those in other languages.
	looseAllClear = regexp.MustCompile(`^(no|no [\w -]*(relevant|related|sensitive) (changes?|code))\s*([.,;:]|$)|` +
		`^(this|the) (change|diff|code|patch) (has|introduces|raises|poses) no ` +
		`[\w -]*(impact|issues|risks?|concerns|implications)\b|` +
		`^(keine? |nichts|aucune? |rien |ningun|no se (han )?(encontr|detect)|nessun|nenhum|geen |brak |` +
		`нет|не (найдено|обнаружено|выявлено)|` +
		`无|没有|未发现|なし|없음)|(ありません|見つかりませんでした|なし|없습니다)。?$`)
	// An all-clear is taken back by a later clause that has a contrast, or an alarm with no negation.
	contrast = regexp.MustCompile(`\b(but|however|except|although|though|yet|other than|apart from|aside from|besides)\b`)
	alarm    = regexp.MustCompile(`leak|inject|expos|bypass|corrupt|overwrit|unsafe|insecure|vulnerab|plain.?text|attacker|` +
		`\b(logged|lost|loses?|race)\b|to the logs?\b`)
	negation = regexp.MustCompile(`\b(no|not|never|nothing|prevents?|fixes|avoids?)\b|n't`)
)

// normalizeStatement lowers the case of a statement, and trims its markup and punctuation.
func normalizeStatement(statement string) string {
	return strings.ToLower(strings.Trim(statement, " \t\n*`\"'.!"))
}

// isAllClear reports whether a statement says "none found" and nothing more.
func isAllClear(statement string) bool {
	statement = normalizeStatement(statement)
	return allClear.FindString(statement) == statement
}

// describesProblem reports whether a statement seems to describe a problem. It does unless
// it is empty, or opens as an all-clear and does not take that back.
func describesProblem(statement string) bool {
	statement = normalizeStatement(statement)
	opening := cmp.Or(allClear.FindString(statement), looseAllClear.FindString(statement))
	if opening == "" {
		return statement != ""
	}
	endsClause := func(r rune) bool { return r == '.' || r == ';' }
	for clause := range strings.FieldsFuncSeq(statement[len(opening):], endsClause) {
		if contrast.MatchString(clause) || (alarm.MatchString(clause) && !negation.MatchString(clause)) {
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
	f.Evidence = "" // Otherwise words from the quoted code are ignored, and a statement may use them.
	if f.Severity.Blocks() {
		return f.Category == stated.Category || report.SameDefect(stated, f)
	}
	return f.File != "" && f.Title != "" && report.SameDefect(stated, f)
}
