package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

// A setter reads one key's value into its place.
type setter func(*yaml.Node) error

func (l *loader) keys() map[string]setter {
	keys := map[string]setter{
		"model.name":            text(&l.Model.Name),
		"model.effort":          word(&l.Model.Effort, "effort", Efforts),
		"model.per_lens":        l.perLens,
		"model.fallback":        modelName(&l.Model.Fallback),
		"model.silence_timeout": duration(&l.Model.Silence),
		"models":                l.namedModels,
		"lenses":                l.defaultLenses,
		"profile":               l.profile,
		"profiles":              l.profiles,
		"custom_lenses":         l.customLenses,
		"instructions":          l.instructions,
		"policies":              l.policies,
		"execution":             word(&l.Execution, "execution", Executions),
		"concurrency":           l.concurrency,
		"min_severity":          word(&l.MinSeverity, "severity", report.Severities()),
		"exclude":               l.globs(&l.Exclude),
		"tests":                 l.tests,
		"oversize":              word(&l.Oversize, "oversize", []string{"refuse", "split"}),
		"store":                 text(&l.Store),
		"budget.call_tokens":    count(&l.Budget.CallTokens, 1),
		"budget.context_tokens": count(&l.Budget.ContextTokens, 0),
		"budget.related_tokens": count(&l.Budget.RelatedTokens, 0),
		"budget.input_tokens":   count(&l.Budget.InputTokens, 1),
		"budget.response_bytes": count(&l.Budget.ResponseBytes, 1),
		"budget.wall_time":      duration(&l.Budget.WallTime),
		"budget.max_spend":      amount(&l.Budget.MaxSpend),
		"budget.confirm_above":  amount(&l.Budget.ConfirmAbove),
		"review.mode":           scalar(&l.Review.Mode, func(s string) (gate.Mode, error) { return ParseMode(s) }),
		"review.gate":           word(&l.Review.Gate, "gate", []string{"auto", "never"}),
		"review.block_at":       word(&l.Review.BlockAt, "severity", report.Severities()),
		"review.second_check":   flag(&l.Review.SecondCheck),
		"review.sign_off":       words(&l.Review.SignOff, "tier", regions.Tiers()),
		"review.overrides":      words(&l.Review.Overrides, "rule", overrideRules),
		"review.auto_fix":       flag(&l.Review.AutoFix),
		"review.fix_command":    text(&l.Review.FixCommand),
		"skip.drafts":           flag(&l.Skip.Drafts),
		"skip.bots":             flag(&l.Skip.Bots),
		"skip.labels":           names(&l.Skip.Labels),
		"github.skip_drafts":    flag(&l.Skip.Drafts),
		"github.skip_bots":      flag(&l.Skip.Bots),
		"github.skip_labels":    names(&l.Skip.Labels),
		"review.base":           text(&l.Review.Base),
	}
	for name, set := range l.modelKeys(&l.Model.Connection, &l.Model.Figures) {
		keys["model."+name] = set
	}
	return keys
}

// userOnlyKeys lists the keys that a repository's file may not set, with the other
// way to set each.
var userOnlyKeys = map[string]string{
	"model.api":          ", or set LENSGATE_API",
	"model.base_url":     ", or set OPENAI_BASE_URL or ANTHROPIC_BASE_URL",
	"model.headers":      ", or set LENSGATE_HEADERS",
	"model.command":      "",
	"model.api_key_env":  "",
	"store":              ", or use --store or LENSGATE_STORE",
	"review.fix_command": "",
}

func notForRepository(key, elsewhere string) error {
	return fmt.Errorf("a repository's file may not set %s; put it in your own config "+
		"(~/.config/lensgate/config.yml, or --config FILE)%s", key, elsewhere)
}

// section reads the keys under prefix, which is "" or ends in a dot.
func (l *loader) section(n *yaml.Node, prefix string) error {
	keys := l.keys()
	all := slices.Sorted(maps.Keys(keys))
	var here []string
	for _, full := range all {
		if rest, ok := strings.CutPrefix(full, prefix); ok {
			name, _, _ := strings.Cut(rest, ".")
			here = append(here, name)
		}
	}
	here = slices.Compact(here)
	return l.each(n, cmp.Or(strings.TrimSuffix(prefix, "."), "the file"), func(name string, key, value *yaml.Node) error {
		full := prefix + name
		if elsewhere, restricted := userOnlyKeys[full]; restricted && !l.file.Own {
			return l.file.at(key, notForRepository(full, elsewhere))
		}
		set := keys[full]
		switch {
		case set != nil && isBlank(value):
			return nil
		case set != nil:
			return withKeyName(full, set(value))
		case slices.Contains(here, name):
			return l.section(value, full+".")
		}
		for _, other := range all {
			if strings.HasSuffix("."+other, "."+name) {
				return l.file.at(key, fmt.Errorf("unknown key %q here; its place is %s", key.Value, placeOf(other)))
			}
		}
		_, err := OneOf("key", key.Value, here)
		return l.file.at(key, err)
	})
}

// withKeyName puts a key's name before an error that does not yet say where it is.
func withKeyName(key string, err error) error {
	if err == nil || errors.As(err, new(positionedError)) {
		return err
	}
	return fmt.Errorf("%s: %w", key, err)
}

func placeOf(key string) string {
	if section, _, nested := strings.Cut(key, "."); nested {
		return fmt.Sprintf("under %q, as %s", section+":", key)
	}
	return "at the top level"
}

// checkLater runs a check once every file has been read, since a name may be used before it is defined.
func (l *loader) checkLater(n *yaml.Node, check func() error) {
	file := l.file
	l.checks = append(l.checks, func() error { return file.at(n, check()) })
}

func (l *loader) defaultLenses(n *yaml.Node) (err error) {
	l.Lenses, err = l.lensList(n)
	return err
}

func (l *loader) lensList(n *yaml.Node) ([]string, error) {
	nodes, err := items(n, ", ")
	if err == nil && len(nodes) == 0 {
		err = fmt.Errorf("the list may not be empty; choose from %s, "+
			"or set model.name to none for the built-in rules alone", strings.Join(l.LensIDs(), ", "))
	}
	var ids []string
	for _, item := range nodes {
		ids = append(ids, item.Value)
		l.checkLater(item, func() error {
			_, err := OneOf("lens", item.Value, l.LensIDs())
			return err
		})
	}
	return ids, err
}

func (l *loader) profile(n *yaml.Node) error {
	var name string
	err := text(&name)(n)
	l.checkLater(n, func() (err error) {
		l.Profile, err = OneOf("profile", name, slices.Sorted(maps.Keys(l.Profiles)))
		return err
	})
	return err
}

func (l *loader) profiles(n *yaml.Node) error {
	return l.each(n, "profiles", func(name string, _, value *yaml.Node) (err error) {
		l.Profiles[name], err = l.lensList(value)
		return err
	})
}

func (l *loader) tests(n *yaml.Node) error {
	l.Tests = nil
	return l.each(n, "tests", func(_ string, key, value *yaml.Node) error {
		target := TestTarget{Name: key.Value}
		if text(&target.Command)(value) != nil || target.Command == "" {
			return fmt.Errorf("the test target %s needs its command as text", key.Value)
		}
		l.Tests = append(l.Tests, target)
		return nil
	})
}

func (l *loader) concurrency(n *yaml.Node) error {
	if err := count(&l.Concurrency, 1)(n); err != nil {
		return err
	}
	if l.Concurrency > MostConcurrency {
		return fmt.Errorf("want at most %d", MostConcurrency)
	}
	return nil
}

func (l *loader) instructions(n *yaml.Node) error {
	if n.Kind != yaml.SequenceNode {
		return errors.New(`want a list, each item with "paths" and "text"`)
	}
	l.Instructions = nil
	for _, item := range n.Content {
		var in pipeline.Instruction
		err := l.fields(item, "an instruction", map[string]setter{"paths": l.globs(&in.Paths), "text": text(&in.Text)})
		if err == nil && (len(in.Paths) == 0 || in.Text == "") {
			err = errors.New(`an instruction needs both "paths" and "text"`)
		}
		if err != nil {
			return l.file.at(item, err)
		}
		l.Instructions = append(l.Instructions, in)
	}
	return nil
}

func (l *loader) globs(into *[]string) setter {
	return func(n *yaml.Node) error {
		nodes, err := items(n, ",")
		*into = nil
		for _, item := range nodes {
			// No one escapes a letter or "**" in a glob; it is a Windows path.
			glob := windowsSlash.ReplaceAllString(item.Value, "/$1")
			if !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!") {
				return l.file.at(item, malformedGlob(item.Value))
			}
			*into = append(*into, glob)
		}
		return err
	}
}

func malformedGlob(glob string) error {
	return fmt.Errorf("malformed glob %q; use *, **, ?, [abc] and {a,b}, each bracket closed, "+
		"and do not negate with a leading ! mark", glob)
}

var windowsSlash = regexp.MustCompile(`\\([\w*.]|$)`)
