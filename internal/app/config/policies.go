package config

import (
	"errors"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/report"
)

// A Policy gives the files that match Paths their own lenses, their own threshold, or both.
type Policy struct {
	Paths   []string
	Lenses  []string
	BlockAt report.Severity
}

func (l *loader) policies(n *yaml.Node) error {
	if n.Kind != yaml.SequenceNode {
		return errors.New(`want a list, each item starting with "- paths:" and having "lenses", "block_at" or both`)
	}
	// The names of lenses are checked once every file has been read, so these must outlast this call.
	policies := make([]Policy, len(n.Content))
	for i, item := range n.Content {
		policy := &policies[i]
		err := l.fields(item, "a policy", map[string]setter{
			"paths":    l.globs(&policy.Paths),
			"lenses":   l.policyLenses(policy),
			"block_at": word(&policy.BlockAt, "severity", report.Severities()),
		})
		if err == nil && len(policy.Paths) == 0 {
			err = errors.New(`a policy needs "paths"; for every file, set lenses and review.block_at instead`)
		}
		if err != nil {
			return l.file.at(item, err)
		}
	}
	l.Policies = policies
	return nil
}

func (l *loader) policyLenses(policy *Policy) setter {
	return func(n *yaml.Node) error {
		written, err := l.lensList(n)
		if n.Kind == yaml.SequenceNode && len(written) == 0 && len(n.Content) == 0 {
			return errors.New("the list may not be empty; to have no lens read these files, add them to exclude")
		}
		l.checkLater(n, func() error {
			chosen, _, err := l.Choose(written, "")
			for _, lens := range chosen {
				policy.Lenses = append(policy.Lenses, lens.ID)
			}
			return err
		})
		return err
	}
}
