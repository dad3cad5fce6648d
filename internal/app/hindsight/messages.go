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
	revertWords = regexp.MustCompile(`(?i)^revert\b`)
)

// IsFix reports whether a commit's title says that it mends something of substance.
func IsFix(title string) bool { return fixWords.MatchString(title) && !trivial.MatchString(title) }

// IsRevert reports whether a commit's title says that it undoes another.
func IsRevert(title string) bool { return revertWords.MatchString(title) }

// A Basis is the evidence for a label. A lower one is stronger.
type Basis int

// The kinds of evidence.
const (
	Named      Basis = iota // a fix says that the commit brought the defect in
	FollowedUp              // a fix says that it follows the commit up
	Reverted
	Blamed    // a fix takes out lines that the commit wrote
	Untouched // the commit is clean
	mentioned // a message refers to the commit, and does not say why
)

func (b Basis) String() string {
	return [...]string{"named", "followed up", "reverted", "blamed", "untouched", "mentioned"}[b]
}

// A reference is the start of a commit's id, or "#" and the number of a pull request.
type reference struct {
	to    string
	basis Basis
}

var (
	// A link's owner and repository are not checked: a number that is another project's is rare beside these words.
	referenceText = regexp.MustCompile(`(?:https?://\S+/pull/|\B#)(\d+)\b|(?:https?://\S+/commits?/|\b)([0-9a-f]{7,64})\b`)
	pullInSubject = regexp.MustCompile(`\((#\d+)\)$`)

	causeBefore = wordsBefore(`(?:introduced|broken?|regress(?:ed|ion)|caused|bug|mistake|oversight|fallout)` +
		`(?:[ ,]+[\w']+){0,3}?[ -]+(?:in|by|from|since|with|of|after)|regress(?:ed|ion|es)|broke`)
	causeAfter     = regexp.MustCompile(`(?i)^(?: \([^)]*\))?[ ,)]+(?:(?:which|that|has|had|\w+ly) )*(?:broke|regressed|caused|introduced (?:an? |the |this )?(?:\w+ )?(?:bug|regression|race|leak|crash))\b`)
	fixesBefore    = wordsBefore(`fix(?:es)?`)
	followUpBefore = wordsBefore(`follow[ -]?up(?: fix)?(?: (?:to|for|of|on|from))?`)
	revertBefore   = wordsBefore(`this reverts`)
)

// wordsBefore matches a text that ends in the words, or in them and such filler as "commit".
func wordsBefore(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + words + `)(?:[ :(\x60]+(?:the|commit|change|pr|pull request))*[ :(\x60]*$`)
}

// references returns all that a message refers to, with what it says of each.
func references(message string) []reference {
	const reach = 100 // bytes on either side
	text := strings.Join(strings.Fields(message), " ")
	var all []reference
	for _, m := range referenceText.FindAllStringSubmatchIndex(text, -1) {
		isPull := m[2] >= 0
		ref := reference{basis: mentioned}
		if isPull {
			ref.to = "#" + text[m[2]:m[3]]
		} else {
			ref.to = text[m[4]:m[5]]
		}
		before, after := text[max(m[0]-reach, 0):m[0]], text[m[1]:min(m[1]+reach, len(text))]
		switch {
		case causeBefore.MatchString(before), causeAfter.MatchString(after):
			ref.basis = Named
		case isPull: // "Fixes #12" is of an issue
		case fixesBefore.MatchString(before):
			ref.basis = Named
		case revertBefore.MatchString(before):
			ref.basis = Reverted
		case followUpBefore.MatchString(before) && fixWords.MatchString(text):
			ref.basis = FollowedUp
		}
		all = append(all, ref)
	}
	return all
}
