package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lensgate/lensgate/report"
)

// Model is the model section.
type Model struct {
	Name, Effort string
	PerLens      map[string]string
	Fallback     string
	Silence      time.Duration
	Connection
	Figures
	// FiguresOf is the name that was in force when a file last set any of Figures.
	FiguresOf string
}

// A NamedModel is an entry under models: what is particular to one model, in any role.
type NamedModel struct {
	ID string // the server's name for it, if that differs
	Connection
	Figures
}

// A Connection says how a model is reached. Only the user's own config may set it.
type Connection struct {
	API, BaseURL, KeyEnv string
	Headers              Headers
	// The command is a line for the shell, or else a program and its arguments.
	CommandLine string
	CommandArgs []string
}

// HasCommand reports whether a command is set, in either form.
func (c Connection) HasCommand() bool { return c.CommandLine != "" || len(c.CommandArgs) > 0 }

// Figures override what the catalogue says of a model.
type Figures struct {
	Window, AnswerTokens int
	Prices
}

// Prices are all that turns a prompt into a cost.
type Prices struct {
	InputPrice, CachedInputPrice, CacheWritePrice, OutputPrice *float64
	TokenMargin                                                *float64
}

// SecretVariables names every variable that may hold a model's credential.
func (c *Config) SecretVariables() []string {
	names := append(providerKeyVariables(), "LENSGATE_HEADERS")
	connections := []Connection{c.Model.Connection}
	for _, named := range c.Models {
		connections = append(connections, named.Connection)
	}
	for _, connection := range connections {
		if connection.KeyEnv != "" {
			names = append(names, connection.KeyEnv)
		}
		names = append(names, connection.Headers.Variables()...)
	}
	return names
}

// KeepPricesOf replaces every price with the one that trusted gives, or else the catalogue's.
func (c *Config) KeepPricesOf(trusted *Config) {
	c.Model.Prices = trusted.Model.Prices
	if trusted.Model.Name != "" && c.Model.Name != trusted.Model.Name {
		c.Model.Prices = Prices{}
	}
	for name, named := range c.Models {
		named.Prices = trusted.Models[name].Prices
		c.Models[name] = named
	}
}

// modelKeys returns the keys that the model section shares with each entry under models.
func (l *loader) modelKeys(c *Connection, f *Figures) map[string]setter {
	return map[string]setter{
		"api":                word(&c.API, "API", APIs()),
		"base_url":           text(&c.BaseURL),
		"api_key_env":        text(&c.KeyEnv),
		"headers":            l.headers(&c.Headers),
		"command":            command(c),
		"context_window":     count(&f.Window, 1),
		"answer_tokens":      count(&f.AnswerTokens, 1),
		"input_price":        amount(&f.InputPrice),
		"cached_input_price": amount(&f.CachedInputPrice),
		"cache_write_price":  amount(&f.CacheWritePrice),
		"output_price":       amount(&f.OutputPrice),
		"token_margin":       share(&f.TokenMargin),
	}
}

func (l *loader) namedModels(n *yaml.Node) error {
	return l.each(n, "models", func(_ string, key, value *yaml.Node) error {
		name := trim(key.Value)
		entry := l.Models[name]
		setters := l.modelKeys(&entry.Connection, &entry.Figures)
		setters["id"] = text(&entry.ID)
		for _, field := range slices.Collect(maps.Keys(setters)) {
			_, restricted := userOnlyKeys["model."+field]
			if !l.file.Own && (restricted || field == "id") {
				setters[field] = func(at *yaml.Node) error {
					return l.file.at(at, notForRepository("models."+name+"."+field, ""))
				}
			}
		}
		if err := l.fields(value, fmt.Sprintf("the model %q under models", name), setters); err != nil {
			return err
		}
		if l.Models == nil {
			l.Models = map[string]NamedModel{}
		}
		l.Models[name] = entry
		return nil
	})
}

func command(into *Connection) setter {
	return func(n *yaml.Node) error {
		into.CommandLine, into.CommandArgs = "", nil
		if n.Kind == yaml.ScalarNode {
			return text(&into.CommandLine)(n)
		}
		wrong := errors.New("want a command line, or a program and its arguments as in [llm, --no-log]")
		if n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
			return wrong
		}
		for _, item := range n.Content {
			argument := resolve(item)
			if argument.Kind != yaml.ScalarNode {
				return wrong
			}
			into.CommandArgs = append(into.CommandArgs, trim(argument.Value))
		}
		return nil
	}
}

func modelName(into *string) setter {
	return func(n *yaml.Node) error {
		switch {
		case n.Kind == yaml.MappingNode:
			return errors.New(`want the name of a model; its settings go under "models:", by that name`)
		case strings.EqualFold(n.Value, report.NoModel):
			return errors.New("want the name of a model; leave the key out to have none")
		}
		return text(into)(n)
	}
}

func (l *loader) perLens(n *yaml.Node) error {
	into := map[string]string{}
	l.Model.PerLens = into
	return l.each(n, "model.per_lens", func(_ string, key, value *yaml.Node) error {
		var name string
		l.checkLater(key, func() error {
			id, err := OneOf("lens", key.Value, append(l.LensIDs(), report.SynthesisLens, report.CheckLens))
			if name != "" {
				into[id] = name
			}
			return err
		})
		return modelName(&name)(value)
	})
}
