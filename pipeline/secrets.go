package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/review/rules"
	"github.com/lensgate/lensgate/report"
)

// withBuiltinSecrets keeps a caller's own rules from switching off the masking of secrets.
func withBuiltinSecrets(own Rules) Rules {
	if _, isBuiltin := own.(rules.Builtin); isBuiltin {
		return own
	}
	return maskingRules{own}
}

// maskingRules has a caller's findings, and the secrets of both the caller's rules and ours.
type maskingRules struct{ own Rules }

func (m maskingRules) Check(ctx context.Context, files []*diff.File) ([]report.Finding, []string, error) {
	findings, secrets, ownErr := m.own.Check(ctx, files)
	_, known, err := rules.Builtin{}.Check(ctx, files)
	return findings, slices.Concat(secrets, known), errors.Join(ownErr, err)
}

func (m maskingRules) Secrets(text string) []string {
	return slices.Concat(m.own.Secrets(text), rules.Builtin{}.Secrets(text))
}
