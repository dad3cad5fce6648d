package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// normalize makes spellings such as "Low-High" and "low_high" equal.
func normalize(word string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(trim(word)))
}

// trim drops white space, and the curly quotes that a word processor puts in.
func trim(value string) string {
	value = strings.TrimSpace(value)
	inner := strings.Trim(value, "“”‘’")
	hadOnePair := len(value)-len(inner) == len("“”")
	if hadOnePair {
		return inner
	}
	return value
}

// OneOf returns the choice that value spells, in any case, or an error that
// lists the choices.
func OneOf[T ~string](what, value string, choices []T) (T, error) {
	var names []string
	for _, choice := range choices {
		if normalize(string(choice)) == normalize(value) {
			return choice, nil
		}
		names = append(names, string(choice))
	}
	return "", fmt.Errorf("unknown %s %q; choose from %s", what, value, strings.Join(names, ", "))
}

// scalar reads a single value with parse.
func scalar[T any](into *T, parse func(string) (T, error)) setter {
	return func(n *yaml.Node) (err error) {
		if n.Kind != yaml.ScalarNode {
			return errors.New("want a single value, not a list or a section")
		}
		*into, err = parse(trim(n.Value))
		return err
	}
}

func text(into *string) setter {
	return scalar(into, func(s string) (string, error) { return s, nil })
}

func word[T ~string](into *T, what string, choices []T) setter {
	return scalar(into, func(s string) (T, error) { return OneOf(what, s, choices) })
}

func words(into *[]string, what string, choices []string) setter {
	return func(n *yaml.Node) error {
		nodes, err := items(n, ", ")
		if err != nil {
			return err
		}
		*into = make([]string, len(nodes))
		for i, item := range nodes {
			(*into)[i], err = OneOf(what, item.Value, choices)
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// Flag reads a yes or a no.
func Flag(s string) (bool, error) {
	choice, err := OneOf("value", s, []string{"true", "false", "yes", "no", "on", "off"})
	return choice == "true" || choice == "yes" || choice == "on", err
}

func flag(into *bool) setter { return scalar(into, Flag) }

var (
	wholeNumber = regexp.MustCompile(`^(\d{1,10}|\d{1,3}([,_ ]\d{3}){1,3})(\.0{1,2})?$`)
	decimal     = regexp.MustCompile(`^(\d{1,9}(\.\d*)?|\.\d+)(e-\d\d?)?$`)
)

func count(into *int, least int) setter {
	return scalar(into, func(s string) (int, error) {
		if m := wholeNumber.FindStringSubmatch(s); m != nil {
			digits := strings.NewReplacer(",", "", "_", "", " ", "").Replace(m[1])
			n, err := strconv.Atoi(digits)
			if err == nil && n >= least {
				return n, nil
			}
		}
		return 0, fmt.Errorf("%q is not a whole number of %d or more; write it in full, as in 32000", s, least)
	})
}

// Dollars reads a sum of money.
func Dollars(s string) (*float64, error) {
	figure := strings.TrimSpace(strings.TrimSuffix(strings.Trim(s, "$"), "USD"))
	if !decimal.MatchString(figure) {
		return nil, fmt.Errorf("%q is not a sum of zero or more US dollars; write it with a point, as in 5.00", s)
	}
	usd, err := strconv.ParseFloat(figure, 64)
	return &usd, err
}

func amount(into **float64) setter { return scalar(into, Dollars) }

func share(into **float64) setter {
	return scalar(into, func(s string) (*float64, error) {
		figure, percent := strings.CutSuffix(s, "%")
		value, err := strconv.ParseFloat(strings.TrimSpace(figure), 64)
		if percent {
			value /= 100
		}
		inRange := value >= 0 && value <= 3 // false for NaN too
		if err != nil || !inRange {
			return nil, fmt.Errorf("%q is not a share from 0 to 3; write 0.3 or 30%%", s)
		}
		return &value, nil
	})
}

func duration(into *time.Duration) setter {
	return scalar(into, func(s string) (time.Duration, error) {
		d, err := time.ParseDuration(strings.ReplaceAll(s, " ", ""))
		if err != nil || d <= 0 {
			return 0, fmt.Errorf("%q is not a length of time; write it with a unit, as in 90s, 10m or 1h", s)
		}
		return d, nil
	})
}

func names(into *[]string) setter {
	return func(n *yaml.Node) error {
		nodes, err := items(n, ",")
		*into = nil
		for _, item := range nodes {
			*into = append(*into, item.Value)
		}
		return err
	}
}

// items reads a list, or one value that is cut at any of the separators.
func items(n *yaml.Node, separators string) ([]*yaml.Node, error) {
	nodes := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		nodes = n.Content
		separators = ""
	}
	var all []*yaml.Node
	for _, node := range nodes {
		node = resolve(node)
		if node.Kind != yaml.ScalarNode {
			return nil, errors.New("want a list, as in [a, b]")
		}
		for _, value := range cut(node.Value, separators+"\n") {
			item := *node
			item.Value = trim(value)
			if item.Value != "" {
				all = append(all, &item)
			}
		}
	}
	return all, nil
}

// cut splits text at separators, except inside the braces of a glob.
func cut(text, separators string) []string {
	var parts []string
	start, depth := 0, 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case depth == 0 && strings.ContainsRune(separators, r):
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}
