package learn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/review/shorten"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// longestQuote keeps a rule short enough for a person to read all of it before committing it.
const longestQuote = 200

// emojiSelector follows many a common emoji.
const emojiSelector = '\uFE0F'

// plain makes other people's text one short line, with no secret and nothing invisible.
func plain(text string) string {
	text = strings.Join(strings.Fields(app.MaskText(text)), " ")
	var b strings.Builder
	for _, r := range render.Inert(shorten.Text(text, longestQuote)) {
		// These show as nothing too, and a run of them can spell words that only a model reads.
		if unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) && r != emojiSelector {
			fmt.Fprintf(&b, "<U+%04X>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// quoted puts other people's text in a code span that it cannot close. There it is no
// Markdown and no HTML, and an @path in it imports nothing.
func quoted(text string) string {
	return "`" + cmp.Or(strings.ReplaceAll(plain(text), "`", "'"), "nothing") + "`"
}

// wordRule words the rule for a group's decisions, which are oldest first.
func wordRule(decisions []Decision, paths []string) string {
	if last := decisions[len(decisions)-1]; last.Kind == Answer {
		return "Do not ask " + quoted(last.Subject) + " again. The answer is " + quoted(last.Reason) + "."
	}
	var subjects, reasons []string
	// A waiver is a person's ruling, and a dispute only an objection.
	anyWaiver := slices.ContainsFunc(decisions, func(d Decision) bool { return d.Kind == Waiver })
	for _, d := range decisions {
		subjects = append(subjects, d.Subject)
		if d.Kind == Waiver || !anyWaiver {
			reasons = append(reasons, d.Reason)
		}
	}
	opening := "Do not"
	if len(paths) > 0 {
		var spans []string
		for _, p := range paths {
			spans = append(spans, quoted(p))
		}
		opening = "In " + strings.Join(spans, ", ") + ", do not"
	}
	return opening + " report findings like " + quoted(commonest(subjects)) + " where this reason holds: " + quoted(commonest(reasons)) + "."
}

// commonest returns the text that occurs most often, or of several the longest, which says the most.
func commonest(texts []string) string {
	count, best := map[string]int{}, ""
	for _, text := range texts {
		count[text]++
		if count[text] > count[best] || count[text] == count[best] && len(text) > len(best) {
			best = text
		}
	}
	return best
}

var (
	// learntRule matches what wordRule writes, and gives its paths and its subject.
	learntRule = regexp.MustCompile("(?:In ((?:`[^`]+`, )+)do|Do) not (?:report findings like|ask) `([^`]+)`")
	codeSpan   = regexp.MustCompile("`([^`]+)`")
	// namedFolder matches a folder in a rule that a person wrote, as in legacy/ or `db/**`.
	namedFolder = regexp.MustCompile("(?:^|[\\s`(\"'])/?((?:[\\w.-]+/)+)(?:\\*\\*?)?(?:$|[\\s`)\"',:;]|\\.(?:\\s|$))")
	itemStart   = regexp.MustCompile(`(?m)^\s*(?:[-*+]|\d+[.)]|#+)\s|\n\s*\n`)
)

// A houseRule is one item or paragraph of the present guidance.
type houseRule struct {
	from, text string
	subject    wording
	paths      []string // that it names; none if it is for all that its file covers
	covers     func(file string) bool
}

// splitRules divides a file of guidance into its rules.
func splitRules(from, text string, covers func(string) bool) (rules []houseRule) {
	for _, item := range itemStart.Split(text, -1) {
		item = strings.Join(strings.Fields(item), " ")
		if item == "" || item == strings.TrimLeft(heading, "# ") {
			continue
		}
		rule := houseRule{from: from, text: item, subject: newWording(item), covers: covers}
		named := namedFolder.FindAllStringSubmatch(item, -1)
		if m := learntRule.FindStringSubmatch(item); m != nil {
			rule.subject = newWording(m[2])
			named = codeSpan.FindAllStringSubmatch(m[1], -1)
		}
		for _, m := range named {
			rule.paths = append(rule.paths, m[1])
		}
		rules = append(rules, rule)
	}
	return rules
}

// appliesTo reports whether a rule is in force for a file. What has no file falls only under a rule that names none.
func (r houseRule) appliesTo(file string) bool {
	if file == "" {
		return len(r.paths) == 0
	}
	return r.covers(file) && (len(r.paths) == 0 || slices.ContainsFunc(r.paths, func(p string) bool { return holds(p, file) }))
}
