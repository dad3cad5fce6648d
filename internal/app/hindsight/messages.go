// Package hindsight reads what a repository's later commits say of its earlier ones: which had a
// defect, and which have stood untouched. All that it finds is a heuristic.
package hindsight

import (
	"regexp"
	"strings"
)

var (
	fixWords    = regexp.MustCompile(`(?i)\b(fix(e[sd])?|bug(fix)?|hotfix|regression|crash|panic|cve-\d+)\b`)
	trivial     = regexp.MustCompile(`(?i)\b(typos?|spelling|lint\w*|format\w*|docs?|comments?|readme|flaky|whitespace)\b`)
	serious     = regexp.MustCompile(`(?i)\b(regression|crash|panic|cve-\d+)\b`)
	revertWords = regexp.MustCompile(`(?i)^revert\b`)
)

// IsFix reports whether a commit's title says that it fixes something of substance.
func IsFix(title string) bool {
	return serious.MatchString(title) || (fixWords.MatchString(title) && !trivial.MatchString(title))
}

// IsRevert reports whether a commit's title says that it undoes another.
func IsRevert(title string) bool { return revertWords.MatchString(title) }

// A Basis is the evidence for a label. A lower one is stronger.
type Basis int

// The kinds of evidence.
const (
	Named               Basis = iota // a fix says that the commit brought the defect in
	FollowedUp                       // a fix says that it follows the commit up
	Reverted                         // a commit undoes it, and says why
	Blamed                           // a fix takes out lines that the commit wrote
	RevertedUnexplained              // with no reason given, so that the label cannot say what was wrong
	Untouched                        // the commit is clean
	mentioned                        // a message refers to the commit, and does not say why
)

func (b Basis) String() string {
	return [...]string{"named", "followed up", "reverted", "blamed", "reverted with no reason", "untouched", "mentioned"}[b]
}

// A reference is a place where a message refers to a commit.
type reference struct {
	// to is the start of the commit's id, or "#" and the number of its pull request.
	to                     string
	message, before, after string
}

var (
	// A URL's owner and repository are not checked, since a message rarely blames a defect on another project's number.
	referenceText = regexp.MustCompile(`(?:https?://\S+/pull/|\B#)(\d+)\b|(?:https?://\S+/commits?/|\b)([0-9a-f]{7,64})\b`)
	pullInSubject = regexp.MustCompile(`\((#\d+)\)$`)

	causeBefore = wordsBefore(`(?:introduced|broken?|regress(?:ed|ion)|caused|bug|mistake|oversight|fallout)` +
		`(?:[ ,]+[\w']+){0,3}?[ -]+(?:in|by|from|since|with|of|after)|regress(?:ed|ion|es)|broke`)
	causeAfter = regexp.MustCompile(`(?i)^(?: \([^)]*\))?[ ,)]+(?:(?:which|that|has|had|\w+ly) )*` +
		`(?:broke|regressed|caused|introduced (?:an? |the |this )?(?:\w+ )?(?:bug|regression|race|leak|crash))\b`)
	// defectWords must also be in the message, which may say "introduced in" of a feature.
	defectWords = regexp.MustCompile(`(?i)\b(fix|bug|regress|broke|crash|panic|mistake|oversight|fallout|` +
		`leak|race\b|wrong|incorrect|fail|problem)`)
	// revertBoilerplate is what git and the forges write in a revert by themselves.
	revertBoilerplate = regexp.MustCompile(`(?im)^.*revert,? ".*|this reverts\s+commit\s+\w+|^[\w-]+-by: .*|https?://\S+|#\d+`)

	fixesBefore    = wordsBefore(`fix(?:es)?`)
	followUpBefore = wordsBefore(`follow[ -]?up(?: fix)?(?: (?:to|for|of|on|from))?`)
	revertBefore   = wordsBefore(`this reverts`)
)

// wordsBefore matches a text that ends in the words, or in them and such filler as "commit".
func wordsBefore(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + words + `)(?:[ :(\x60]+(?:the|commit|change|pr|pull request))*[ :(\x60]*$`)
}

// references returns all that a message refers to.
func references(message string) []reference {
	// A sentence may run over the end of a line, but not of a paragraph.
	text := strings.Join(strings.Fields(strings.ReplaceAll(message, "\n\n", ". ")), " ")
	var all []reference
	for _, m := range referenceText.FindAllStringSubmatchIndex(text, -1) {
		ref := reference{message: message, before: text[:m[0]], after: text[m[1]:]}
		if m[2] >= 0 {
			ref.to = "#" + text[m[2]:m[3]]
		} else {
			ref.to = text[m[4]:m[5]]
		}
		all = append(all, ref)
	}
	return all
}

// basis returns what the words around a reference say of it.
func (r reference) basis() Basis {
	const contextBytes = 100
	before := r.before[max(len(r.before)-contextBytes, 0):]
	after := r.after[:min(len(r.after), contextBytes)]
	namesACause := causeBefore.MatchString(before) || causeAfter.MatchString(after)
	switch {
	case namesACause && defectWords.MatchString(r.message):
		return Named
	case strings.HasPrefix(r.to, "#"): // "Fixes #12" names an issue, and not the cause.
		return mentioned
	case fixesBefore.MatchString(before):
		return Named
	case revertBefore.MatchString(before) && explains(revertBoilerplate.ReplaceAllString(r.message, "")):
		return Reverted
	case revertBefore.MatchString(before):
		return RevertedUnexplained
	case followUpBefore.MatchString(before) && defectWords.MatchString(r.message):
		return FollowedUp
	}
	return mentioned
}

// explains reports whether a text is long enough to say what was wrong. "Minor fix" is not.
func explains(text string) bool { return len(strings.Fields(text)) >= 4 }
