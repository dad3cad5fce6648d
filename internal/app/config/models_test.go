package config

import (
	"fmt"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestARepositoryAddsFiguresToTheUsersEntryAndKeepsItsConnection(t *testing.T) {
	c, err := Load(
		File{Own: true, Data: []byte("models: {Qwen-3: {base_url: own, api_key_env: K, headers: {a: '${H}'}}}")},
		File{Data: []byte("models: {Qwen-3: {context_window: 9}}")})
	if err != nil {
		t.Fatal(err)
	}
	entry := c.Models["Qwen-3"]
	assert.Equal(t, "entry", fmt.Sprint(entry.BaseURL, " ", entry.Window), "own 9")
	assert.Contains(t, fmt.Sprint(c.SecretVariables()), "ANTHROPIC_API_KEY", " K H]")
}

func TestOnlyTrustedPricesAreKept(t *testing.T) {
	const fleet = "models: {a: {input_price: 3}}"
	const repository = "model: {cache_write_price: 0}\nmodels: {a: {input_price: 0}, b: {output_price: 0}}"
	trusted, _ := load(fleet)
	c, _ := Load(File{Data: []byte(fleet)}, File{Data: []byte(repository)})
	c.KeepPricesOf(trusted)
	assert.Equal(t, "the fleet's", *c.Models["a"].InputPrice, 3)
	assert.Equal(t, "the repository's", [2]Prices{c.Model.Prices, c.Models["b"].Prices}, [2]Prices{})
}

func TestAMistakeInAHeaderIsNamedWithoutItsValue(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"BROKEN": "private\r\nHost: other"}[name] }
	for text, want := range map[string]string{
		"Authorization Bearer private":  "a line of its own",
		"Bearer private: x":             "no space in its name",
		"x-lensgate-call: private":      "sets the header X-Lensgate-Call itself",
		"X-Key: private ${UNSET}":       "the variable UNSET",
		"X-Team: a\n\nX-Key: ${BROKEN}": "X-Key has a line break",
	} {
		headers, err := ParseHeaders(text)
		if err == nil {
			_, err = headers.Expand(getenv)
		}
		assert.Contains(t, fmt.Sprint(err), want)
		assert.Lacks(t, fmt.Sprint(err), "private")
	}
}
