package config

import (
	"errors"
	"strings"
)

// The rules for who may override the gate on a forge.
const (
	Writers    = "writers"
	NotAuthor  = "not_author"
	CodeOwners = "code_owners"
)

var overrideRules = []string{Writers, NotAuthor, CodeOwners}

// OverrideRules reads the value of review.overrides from a flag or an input.
func OverrideRules(text string) ([]string, error) {
	names := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \n[]", r) })
	if len(names) == 0 {
		return nil, errors.New("choose from " + strings.Join(overrideRules, ", "))
	}
	for i, name := range names {
		rule, err := OneOf("rule", name, overrideRules)
		if err != nil {
			return nil, err
		}
		names[i] = rule
	}
	return names, nil
}
