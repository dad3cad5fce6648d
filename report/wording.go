package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// SameDefect judges by their words alone whether two findings describe one
// defect. The caller decides whether they are about the same code. In doubt it
// says no: a duplicate costs less than a hidden defect.
func SameDefect(a, b Finding) bool { return newWording(a).agrees(newWording(b)) }

// wording is a finding's text in a form that can be compared.
type wording struct {
	plain string  // the title in lower case, without punctuation
	title wordSet // the stems of the title's words, without those in the quoted code
	body  wordSet // the same for title and detail together
	kinds uint    // a bit for each of defectKinds that the title names
}

// defectKinds are well-known defects with many names.
var defectKinds = []*regexp.Regexp{
	// A nil dereference.
	regexp.MustCompile(`\b(nil|null|nullptr|npe|nonetype)\b|dereferenc|\bis (none|undefined)\b`),
	// Injection.
	regexp.MustCompile(`inject|un(sanitis|sanitiz|escap|parameteri)|` +
		`(concatenat|interpolat|sprintf).*\b(sql|query|command|shell)\b|` +
		`\b(sql|query|command)\b.*(concatenat|interpolat|built from)`),
	// An index out of bounds.
	regexp.MustCompile(`off.by.one|out.of.(bounds|range)|past the (end|last)|overrun|beyond the (end|last)|one too (many|far)`),
	// A leaked resource.
	regexp.MustCompile(`\b(never|not|n't) (closed|released|freed)|unclosed|missing close|` +
		`\b(resource|descriptor|handle|connection|memory|goroutine) leak|` +
		`leak(s|ed|ing)? (a |the )?(file|descriptor|handle|connection|goroutine)`),
	// A data race.
	regexp.MustCompile(`\brac(e|y)\b|unsynchroni|thread.safe|without (a |the |holding the )?(lock|mutex)`),
	// An ignored error.
	regexp.MustCompile(`\b(ignor|uncheck|discard|swallow|unhandl|dropp?)\w* (\w+ ){0,3}(err|error|exception)s?\b|` +
		`\b(err|error|exception)s?\b.*\b(ignored|unchecked|discarded|swallowed|dropped|(not|never) (checked|handled))`),
	// A secret in the code.
	regexp.MustCompile(`hard.?coded (\w+ ){0,2}(secret|key|token|password|credential)|` +
		`\b(secret|key|token|password|credential)s?\b.*\b(hard.?coded|committed)|masked.secret`),
	// Division by zero.
	regexp.MustCompile(`(divi\w+|modulo) by zero|zero.divi|\bzero\b.*\b(divisor|denominator)|` +
		`\b(divisor|denominator)\b.*\bzero\b`),
	// Path traversal.
	regexp.MustCompile(`traversal|zip.slip`),
	// Work that grows too fast.
	regexp.MustCompile(`\bn\+1\b|quadratic`),
	// A missing test.
	regexp.MustCompile(`\b(no|missing|lacks?|without) (\w+ )?tests?\b|untested|not (tested|covered)`),
}

func newWording(f Finding) wording {
	title := strings.ToLower(cmp.Or(f.Title, f.Detail))
	w := wording{plain: strings.Join(words(title), " ")}
	for i, kind := range defectKinds {
		if kind.MatchString(title) {
			w.kinds |= 1 << i
		}
	}
	// Any two remarks on a line mention its names, so those prove nothing.
	code := stems(f.Evidence, nil)
	w.title, w.body = stems(title, code), stems(title+" "+f.Detail, code)
	return w
}

// agrees reports whether two findings from different lenses describe one defect.
func (w wording) agrees(v wording) bool {
	switch {
	case w.plain == v.plain:
		return true
	case w.kinds != 0 && v.kinds != 0:
		return w.kinds&v.kinds != 0
	}
	inTitle, titleShare := w.title.shared(v.title)
	inBody, bodyShare := w.body.shared(v.body)
	titlesMatch := inTitle >= 2 && titleShare > 0.5
	bothPartlyMatch := inTitle >= 1 && inBody >= 3 && bodyShare >= 0.5
	bodiesMatch := inBody >= 5 && bodyShare >= 0.6
	return titlesMatch || bothPartlyMatch || bodiesMatch
}

// restates is the stricter test for findings from one lens, which seldom
// reports a defect twice.
func (w wording) restates(v wording) bool {
	n, _ := w.title.shared(v.title)
	sharesThreeQuarters := n*4 >= max(len(w.title), len(v.title))*3
	return w.plain == v.plain || (w.kinds == v.kinds && n >= 2 && sharesThreeQuarters)
}

type wordSet map[string]bool

// shared counts the common words, and gives their share of the smaller set.
func (s wordSet) shared(t wordSet) (int, float64) {
	n := 0
	for word := range s {
		if t[word] {
			n++
		}
	}
	return n, float64(n) / float64(max(min(len(s), len(t)), 1))
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// filler lists the words that say nothing about which defect is meant.
var filler = strings.Fields(`
	a an and any are as at be because bug by can cause causes code could defect does for from function has here
	if in into is issue it its lead leads line may might missing no not of on or possible possibly potential problem
	should so that the then there this to use used uses when which will with without would`)

// stems returns the stems of a text's words, without filler and without those in except.
func stems(text string, except wordSet) wordSet {
	const stemLength = 6
	set := wordSet{}
	for _, word := range words(text) {
		if slices.Contains(filler, word) {
			continue
		}
		for _, suffix := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(word, suffix); ok && len(stem) >= 3 {
				word = stem
				break
			}
		}
		word = word[:min(len(word), stemLength)]
		if !except[word] {
			set[word] = true
		}
	}
	return set
}
