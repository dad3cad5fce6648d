package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// lensID matches an id that is safe in a header and in a file name.
var lensID = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

func (l *loader) customLenses(n *yaml.Node) error {
	return l.each(n, "custom_lenses", func(_ string, key, value *yaml.Node) error {
		lens := lenses.Lens{ID: strings.ToLower(key.Value)}
		if err := checkLensID(lens.ID); err != nil {
			return l.file.at(key, err)
		}
		_ = text(&lens.Brief)(value) // A value that is not text leaves the brief empty, which defineLens refuses.
		return l.defineLens(lens)
	})
}

func checkLensID(id string) error {
	reserved := []string{report.RulesLens, report.SynthesisLens, report.CheckLens, "judge", "all"}
	isBuiltin := slices.ContainsFunc(lenses.Builtin(), func(lens lenses.Lens) bool { return lens.ID == id })
	switch {
	case !lensID.MatchString(id):
		return fmt.Errorf("lens id %q must be up to 40 letters, digits, - and _, starting with a letter", id)
	case isBuiltin || slices.Contains(reserved, id):
		return fmt.Errorf("lens id %q is lensgate's own; choose another", id)
	}
	return nil
}

// defineLens adds a custom lens, in place of any with the same id.
func (c *Config) defineLens(lens lenses.Lens) error {
	if strings.TrimSpace(lens.Brief) == "" {
		return fmt.Errorf("lens %s needs its brief as text: what it looks for, and what it leaves to others", lens.ID)
	}
	hasSameID := func(other lenses.Lens) bool { return normalize(other.ID) == normalize(lens.ID) }
	c.CustomLenses = slices.DeleteFunc(c.CustomLenses, hasSameID)
	c.CustomLenses = append(c.CustomLenses, lens)
	return nil
}

// RequireLens adds a custom lens that reads every file, whatever its profile or its policy.
func (c *Config) RequireLens(lens lenses.Lens) error {
	lens.ID = strings.ToLower(lens.ID)
	if err := checkLensID(lens.ID); err != nil {
		return err
	}
	if err := c.defineLens(lens); err != nil {
		return err
	}
	with := func(ids []string) []string { return slices.Concat(ids, []string{lens.ID}) }
	c.Lenses = with(c.Lenses)
	for name, ids := range c.Profiles {
		c.Profiles[name] = with(ids)
	}
	for i, policy := range c.Policies {
		if len(policy.Lenses) > 0 {
			c.Policies[i].Lenses = with(policy.Lenses)
		}
	}
	return nil
}
