package rules

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// This file applies gitleaks's rules without its engine, which would bring in readers for
// a dozen kinds of archive, and would compile every pattern at each start. A test compares the two.

// A ruleFile is gitleaks's default configuration.
type ruleFile struct {
	Title, MinVersion string
	Allowlist         allowlist
	Rules             []*secretRule
}

type secretRule struct {
	ID, Description string
	// A text that has none of Keywords, or whose file does not match Path, is passed over.
	Keywords    []string
	Path, Regex string
	// SecretGroup is the group of Regex that holds the secret. With 0, it is the first that matched.
	SecretGroup int
	// Entropy is what a secret must have more than, in bits a character.
	Entropy    float64
	Allowlists []*allowlist

	path, regex lazyPattern
}

// An allowlist describes matches that are no secrets.
type allowlist struct {
	Description string
	// Condition is "AND" if every one of the lists must apply, and otherwise any will do.
	Condition string
	// RegexTarget is what Regexes are tried on: "match", "line", or by default the secret.
	RegexTarget               string
	Paths, Regexes, StopWords []string

	paths, regexes lazyPattern
}

// A lazyPattern is compiled when it is first needed, which most never are.
type lazyPattern struct {
	once     sync.Once
	compiled *regexp.Regexp
}

func (p *lazyPattern) of(alternatives ...string) *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(strings.Join(alternatives, "|")) })
	return p.compiled
}

// readRules refuses a setting that it does not know, since passing over one could hide a secret.
func readRules() (*ruleFile, error) {
	var file ruleFile
	if err := toml.NewDecoder(strings.NewReader(gitleaks.DefaultConfig)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, fmt.Errorf("load the secret rules: %w", err)
	}
	file.Allowlist.Paths = nil // a file that is sent to a model is scanned, whatever its name
	// One rule goes by a file's name alone, and so has no secret to mask.
	file.Rules = slices.DeleteFunc(file.Rules, func(r *secretRule) bool { return r.Regex == "" })
	return &file, nil
}

// A ruleSet is some of the rules, with one search for all their keywords.
type ruleSet struct {
	rules    []*secretRule
	allowed  *allowlist
	keywords *ahocorasick.Trie
	// rulesOf has the rules of each keyword, both by index.
	rulesOf [][]int
}

func newRuleSet(file *ruleFile, takes func(*secretRule) bool) *ruleSet {
	s := &ruleSet{allowed: &file.Allowlist}
	var keywords []string
	for _, rule := range file.Rules {
		if !takes(rule) {
			continue
		}
		for _, keyword := range rule.Keywords {
			i := slices.Index(keywords, strings.ToLower(keyword))
			if i < 0 {
				i = len(keywords)
				keywords = append(keywords, strings.ToLower(keyword))
				s.rulesOf = append(s.rulesOf, nil)
			}
			s.rulesOf[i] = append(s.rulesOf[i], len(s.rules))
		}
		s.rules = append(s.rules, rule)
	}
	s.keywords = ahocorasick.NewTrieBuilder().AddStrings(keywords).Build()
	return s
}

// A match is a place where a rule's pattern fits.
type match struct {
	rule, secret string
	text, line   string // all that the pattern took, and the lines that hold it
	lineStart    int
}

// target returns the text that an allowlist's RegexTarget names, or "" if it names none.
func (m match) target(name string) string {
	switch name {
	case "":
		return m.secret
	case "match":
		return m.text
	case "line":
		return m.line
	}
	return ""
}

// find returns the secrets in a text. file may be "".
func (s *ruleSet) find(file, text string) (found []match) {
	hasKeyword := make([]bool, len(s.rules))
	s.keywords.Walk([]byte(strings.ToLower(text)), func(_, _, keyword int64) bool {
		for _, i := range s.rulesOf[keyword] {
			hasKeyword[i] = true
		}
		return true
	})
	for i, rule := range s.rules {
		if len(rule.Keywords) > 0 && !hasKeyword[i] {
			continue
		}
		if rule.Path != "" && !rule.path.of(rule.Path).MatchString(file) {
			continue
		}
		for _, m := range rule.matches(text) {
			allows := func(list *allowlist) bool { return list.allows(file, m) }
			if !allows(s.allowed) && !slices.ContainsFunc(rule.Allowlists, allows) {
				found = append(found, m)
			}
		}
	}
	return withoutGenericRepeats(found)
}

// matches returns the rule's matches in a text whose secrets have enough entropy.
func (r *secretRule) matches(text string) (matches []match) {
	pattern := r.regex.of(r.Regex)
	lineStart, scanned := 0, 0
	for _, place := range pattern.FindAllStringIndex(text, -1) {
		m := match{rule: r.ID, text: strings.Trim(text[place[0]:place[1]], "\n")}
		m.secret = r.secretIn(m.text)
		if r.Entropy != 0 && entropy(m.secret) <= r.Entropy {
			continue
		}
		start := place[0] + strings.Index(text[place[0]:], m.text)
		if i := strings.LastIndexByte(text[scanned:start], '\n'); i >= 0 {
			lineStart = scanned + i + 1
		}
		scanned = start
		rest, _, _ := strings.Cut(text[start+len(m.text):], "\n")
		m.lineStart, m.line = lineStart, text[lineStart:start+len(m.text)+len(rest)]
		matches = append(matches, m)
	}
	return matches
}

func (r *secretRule) secretIn(matched string) string {
	groups := r.regex.of(r.Regex).FindStringSubmatch(matched)
	if r.SecretGroup > 0 && r.SecretGroup < len(groups) {
		return groups[r.SecretGroup]
	}
	for i, group := range groups {
		if i > 0 && group != "" {
			return group
		}
	}
	return matched
}

// entropy is Shannon's, in bits a character.
func entropy(text string) (bits float64) {
	counts := map[rune]float64{}
	for _, r := range text {
		counts[r]++
	}
	for _, count := range counts {
		share := count / float64(len(text))
		bits -= share * math.Log2(share)
	}
	return bits
}

func (a *allowlist) allows(file string, m match) bool {
	var applies []bool
	if len(a.Paths) > 0 {
		applies = append(applies, a.paths.of(a.Paths...).MatchString(file))
	}
	if len(a.Regexes) > 0 {
		target := m.target(a.RegexTarget)
		applies = append(applies, target != "" && a.regexes.of(a.Regexes...).MatchString(target))
	}
	if len(a.StopWords) > 0 {
		secret := strings.ToLower(m.secret)
		isInSecret := func(word string) bool { return strings.Contains(secret, word) }
		applies = append(applies, slices.ContainsFunc(a.StopWords, isInSecret))
	}
	if a.Condition == "AND" {
		return !slices.Contains(applies, false)
	}
	return slices.Contains(applies, true)
}

// withoutGenericRepeats drops the generic rule's match where another rule names the same secret on that line.
func withoutGenericRepeats(found []match) (kept []match) {
	for _, m := range found {
		isRepeat := m.rule == genericRule && slices.ContainsFunc(found, func(other match) bool {
			return other.rule != genericRule && other.lineStart == m.lineStart && strings.Contains(other.secret, m.secret)
		})
		if !isRepeat {
			kept = append(kept, m)
		}
	}
	return kept
}
