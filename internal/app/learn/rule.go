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

// maxQuoteLength keeps a rule short enough for a person to read all of it before committing it.
const maxQuoteLength = 200

// emojiSelector is invisible too, but is let through because many common emoji end in it.
const emojiSelector = '\uFE0F'

// plainLine makes other people's text one short line, with no secret and nothing invisible.
func plainLine(text string) string {
	text = strings.Join(strings.Fields(app.MaskText(text)), " ")
	var b strings.Builder
	for _, r := range render.Inert(shorten.Text(text, maxQuoteLength)) {
		// Inert leaves these, but they are invisible too, and a run of them can spell words that only a model reads.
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
	return "`" + cmp.Or(strings.ReplaceAll(plainLine(text), "`", "'"), "nothing") + "`"
}

// composeRule returns the text of the rule for a group's decisions, which are oldest first.
func composeRule(decisions []Decision, paths []string) string {
	last := decisions[len(decisions)-1]
	if last.Kind == Answer {
		return "Do not ask " + quoted(last.Subject) + " again. The answer is " + quoted(last.Reason) + "."
	}
	var subjects, reasons []string
	// A waiver's reason is preferred, since it is a person's ruling and a dispute is only an objection.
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
	subject, reason := quoted(commonest(subjects)), quoted(commonest(reasons))
	return opening + " report findings like " + subject + " where this reason holds: " + reason + "."
}

// commonest returns the text that occurs most often, or of several the longest, which says the most.
func commonest(texts []string) string {
	count, best := map[string]int{}, ""
	for _, text := range texts {
		count[text]++
		winsTie := count[text] == count[best] && len(text) > len(best)
		if count[text] > count[best] || winsTie {
			best = text
		}
	}
	return best
}

var (
	// learntRule matches what composeRule writes, and gives its paths and its subject.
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
	paths      []string // those that it names; if none, it applies wherever its file does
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
		m := learntRule.FindStringSubmatch(item)
		if m != nil {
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

// appliesTo reports whether a rule is in force for a file. A decision with no file falls only under a rule that names no path.
func (r houseRule) appliesTo(file string) bool {
	if file == "" {
		return len(r.paths) == 0
	}
	if !r.covers(file) {
		return false
	}
	return len(r.paths) == 0 || slices.ContainsFunc(r.paths, func(p string) bool { return pathContains(p, file) })
}
