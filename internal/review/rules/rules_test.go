package rules

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/diff"
)

// Built in pieces, so that no scanner takes this file for a leak.
var token = "ghp_" + "x7Kq2mVn9Lp4Rt8Wz1Yb" + "6Hd3Jf5Gs0Ac2Eu7"

func check(t *testing.T, path, body string) (places string, secrets []string) {
	t.Helper()
	file := &diff.File{Path: path, Hunks: []diff.Hunk{{OldStart: 1, NewStart: 1, Body: body + "\n"}}}
	findings, secrets, err := Builtin{}.Check(t.Context(), []*diff.File{file})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		places += fmt.Sprintf("%s:%d ", f.Severity, f.LineStart)
	}
	return strings.TrimSpace(places), secrets
}

func TestRules(t *testing.T) {
	const workflow = ".github/workflows/ci.yml"
	for _, c := range []struct{ path, body, want string }{
		{"a.go", "+<<<<<<< HEAD\n+a\n+=======\n+b\n+>>>>>>> x", "high:1"},
		{"a.go", " a\n+>>>>>>> x", "high:2"},
		{"a.go", "-<<<<<<< HEAD\n+a", ""},
		{"a.rst", "+Title\n+=======", ""},
		{"a.go", " a\n+if admin /*\u202E*/ {", "high:2"},
		{"a.go", "+// \u200Fשלום — fine", ""},
		{"a.py", "+a\n+t = '" + token + "'", "high:2"},
		{"a.py", "-t = '" + token + "'\n+t = env()", ""},
		{"a.py", "+api_key = 'k9Xw2" + "Lq7Vb4Zt8Nm1Rc5'", "medium:1"},
		{workflow, "+  - run: echo ${{ github.event.issue.title }}", "high:1"},
		{workflow, "   - run: |\n       x\n+      note: ${{ github.head_ref }}", "high:3"},
		{workflow, "   - run: echo \"$T\"\n     env:\n+      T: ${{ github.event.issue.title }}", ""},
		{workflow, "+  - run: echo ${{ github.sha }}", ""},
		{workflow, " on: pull_request_target\n+    ref: ${{ github.event.pull_request.head.sha }}", "high:2"},
		{workflow, "+on: pull_request_target\n     ref: ${{ github.event.pull_request.head.sha }}", "high:1"},
		{workflow, "+on: pull_request_target", "medium:1"},
		{workflow, " on: pull_request\n+    ref: ${{ github.event.pull_request.head.sha }}", ""},
		{workflow, "+permissions: write-all\n+# permissions: write-all", "high:1"},
		{workflow, "+  ALL: ${{ toJSON(secrets) }}\n+  - run: curl -s x | sudo bash", "high:1 medium:2"},
		{"docs/ci.yml", "+permissions: write-all", ""},
	} {
		if got, _ := check(t, c.path, c.body); got != c.want {
			t.Errorf("%q: got %q, want %q", c.body, got, c.want)
		}
	}
}

func TestASecretIsFoundWhereverItFallsAmongTheWindows(t *testing.T) {
	for offset := 0; offset < 20_000; offset += 239 {
		for _, filler := range []string{" ", "\n+"} {
			body := "+" + strings.Repeat("ab cd ef"+filler, offset/9) + " " + token + " " + strings.Repeat("gh"+filler, 600)
			if got, secrets := check(t, "a", body); !strings.HasPrefix(got, "high") || !slices.Contains(secrets, token) {
				t.Fatalf("at %d: %q, %q", offset, got, secrets)
			}
		}
	}
}

func TestEveryLineOfAPrivateKeyIsMaskedEvenIfAnEndIsOutOfSight(t *testing.T) {
	var lines []string
	for i := range 30 {
		sum := sha512.Sum384([]byte{byte(i)})
		lines = append(lines, base64.StdEncoding.EncodeToString(sum[:]))
	}
	begin, end, key := "+-----BEGIN RSA "+"PRIVATE KEY-----\n", "\n+-----END RSA PRIVATE KEY-----", "+"+strings.Join(lines, "\n+")
	for _, body := range []string{begin + key + end, begin + key, key + end} {
		got, secrets := check(t, "id", body)
		if strings.Count(got, "high") != 1 || slices.ContainsFunc(lines, func(l string) bool { return !slices.Contains(secrets, l) }) {
			t.Errorf("%.40q: %q, with %d secrets", body, got, len(secrets))
		}
	}
}

func TestAFloodOfFindingsIsCountedNotListed(t *testing.T) {
	if got, _ := check(t, "a", strings.TrimSpace(strings.Repeat("+<<<<<<< a\n", 5000))); strings.Count(got, "high") != 21 {
		t.Errorf("%d findings", strings.Count(got, "high"))
	}
}
