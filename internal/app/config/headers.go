package config

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// Headers are sent with each call, by their canonical names. In a value, ${NAME}
// stands for a variable. No error quotes a value, since it may be a credential.
type Headers map[string]string

var (
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	variable   = regexp.MustCompile(`\$\{(\w+)\}`)
	// ownHeaders may not be set by the user: HTTP itself needs them, or gateways rely on our value.
	ownHeaders = []string{"Connection", "Content-Length", "Host", "Transfer-Encoding", "X-Lensgate-Call"}
)

func (h Headers) set(name, value string) error {
	if !headerName.MatchString(name) {
		return errors.New(`write each header as "Name: value", with no space in its name`)
	}
	name = http.CanonicalHeaderKey(name)
	if slices.Contains(ownHeaders, name) {
		return fmt.Errorf("lensgate sets the header %s itself; leave it out", name)
	}
	h[name] = value
	return nil
}

func (l *loader) headers(into *Headers) setter {
	return func(n *yaml.Node) error {
		*into = Headers{}
		return l.each(n, "headers", func(_ string, key, node *yaml.Node) error {
			var value string
			if err := text(&value)(node); err != nil {
				return err
			}
			return l.file.at(key, into.set(trim(key.Value), value))
		})
	}
}

// ParseHeaders reads lines of "Name: value".
func ParseHeaders(text string) (Headers, error) {
	headers := Headers{}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		if !found {
			return nil, errors.New(`write each header on a line of its own, as "Name: value"`)
		}
		if err := headers.set(strings.TrimSpace(name), strings.TrimSpace(value)); err != nil {
			return nil, err
		}
	}
	return headers, nil
}

// Variables names the variables that the values use.
func (h Headers) Variables() []string {
	var names []string
	for _, value := range h {
		for _, match := range variable.FindAllStringSubmatch(value, -1) {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return names
}

// Expand returns the headers with their variables filled in.
func (h Headers) Expand(getenv func(string) string) (http.Header, error) {
	for _, name := range h.Variables() {
		if getenv(name) == "" {
			return nil, fmt.Errorf("a header in model.headers needs the variable %s, which is not set", name)
		}
	}
	expanded := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		value := variable.ReplaceAllStringFunc(h[name], func(use string) string {
			return getenv(strings.Trim(use, "${}"))
		})
		if strings.ContainsFunc(value, unicode.IsControl) {
			return nil, fmt.Errorf("the value of the header %s has a line break or another control character", name)
		}
		expanded.Set(name, value)
	}
	return expanded, nil
}
