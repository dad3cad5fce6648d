package rules

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// A comparison gives the same texts to our matcher and to gitleaks's own engine.
type comparison struct {
	*testing.T
	file     *ruleFile
	ours     *ruleSet
	theirs   *detect.Detector
	byRule   map[string]int
	findings int
}

func newComparison(t *testing.T) *comparison {
	file, err := readRules()
	if err != nil {
		t.Fatal(err)
	}
	theirs, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	// We heed neither the names of files nor a comment that asks for silence.
	global := theirs.Config.Allowlists[0]
	theirs.Config.Allowlists[0] = &config.Allowlist{Regexes: global.Regexes, StopWords: global.StopWords}
	if err := theirs.Config.Allowlists[0].Validate(); err != nil {
		t.Fatal(err)
	}
	theirs.IgnoreGitleaksAllow = true
	delete(theirs.Config.Rules, "pkcs12-file") // it has no secret to mask, only a name
	return &comparison{T: t, file: file, ours: newRuleSet(file, func(*secretRule) bool { return true }), theirs: theirs, byRule: map[string]int{}}
}

func (c *comparison) compare(file, text string) {
	text += "\n" // without it, gitleaks takes the whole text for the last line
	var got, want []string
	for _, m := range c.ours.find(file, text) {
		got = append(got, m.rule+" "+m.secret)
	}
	for _, f := range c.theirs.Detect(detect.Fragment{Raw: text, FilePath: file}) { //nolint:staticcheck // v8 takes no other type
		want = append(want, f.RuleID+" "+f.Secret)
		c.byRule[f.RuleID]++
		c.findings++
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		c.Errorf("%s, %.200q:\n got %.200q\nwant %.200q", file, text, got, want)
	}
}

// example writes a random text that may fit a pattern.
func example(b *strings.Builder, pattern *syntax.Regexp, random *rand.Rand) {
	times, parts := 1, pattern.Sub
	switch pattern.Op {
	case syntax.OpLiteral:
		b.WriteString(string(pattern.Rune))
	case syntax.OpCharClass:
		var members []rune
		for bounds := range slices.Chunk(pattern.Rune, 2) {
			for r := bounds[0]; r <= min(bounds[1], '~'); r++ {
				members = append(members, r)
			}
		}
		b.WriteRune(members[random.IntN(len(members))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte(byte(' ' + random.IntN(95)))
	case syntax.OpAlternate:
		parts = parts[random.IntN(len(parts)):][:1]
	case syntax.OpQuest:
		times = random.IntN(2)
	case syntax.OpStar, syntax.OpPlus:
		times = 1 + random.IntN(12)
	case syntax.OpRepeat:
		times = pattern.Min + random.IntN(min(max(pattern.Max-pattern.Min, 0), 8)+1)
	}
	for range times {
		for _, part := range parts {
			example(b, part, random)
		}
	}
}

func TestEveryRuleFindsWhatGitleaksFinds(t *testing.T) {
	c := newComparison(t)
	random := rand.New(rand.NewPCG(1, 1))
	files := []string{"a.php", "a.tf", "a.yaml", "nuget.config", "a.bb", "@octokit/auth-token/README.md"}
	settings := []string{"", "", "--mount=type=secret, ", `LICENSE = "`, "api_key = ", "\n"}
	for _, rule := range c.file.Rules {
		pattern, err := syntax.Parse(rule.Regex, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		for try := 0; try < 12 || try < 600 && c.byRule[rule.ID] == 0; try++ {
			var b strings.Builder
			b.WriteString(rule.Keywords[0] + "\n" + settings[random.IntN(len(settings))])
			example(&b, pattern, random)
			c.compare(files[try%len(files)], b.String())
		}
		if c.byRule[rule.ID] == 0 {
			t.Errorf("no example of %s was a secret", rule.ID)
		}
		for _, list := range rule.Allowlists {
			list.allows("a", match{secret: "a", text: "a", line: "a"}) // its patterns must compile
		}
	}
	t.Logf("%d findings by %d rules", c.findings, len(c.byRule))
}

// TestRealFilesHoldWhatGitleaksFinds reads the samples in gitleaks's own source, or the folders in LENSGATE_TEST_REPOS.
func TestRealFilesHoldWhatGitleaksFinds(t *testing.T) {
	dirs := filepath.SplitList(os.Getenv("LENSGATE_TEST_REPOS"))
	if len(dirs) == 0 {
		module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/zricethezav/gitleaks/v8").Output()
		if err != nil {
			t.Fatal(err)
		}
		dirs = []string{filepath.Join(strings.TrimSpace(string(module)), "cmd", "generate", "config", "rules")}
	}
	c := newComparison(t)
	for _, dir := range dirs {
		files := 0
		err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || strings.Contains(filepath.ToSlash(name), "/.git/") {
				return err
			}
			text, err := os.ReadFile(name)
			for window := range windows(string(text)) {
				c.compare(filepath.ToSlash(name), window)
			}
			files++
			return err
		})
		if err != nil || files == 0 {
			t.Fatalf("%s: %d files, %v", dir, files, err)
		}
		t.Logf("%s: %d files; so far %d findings by %d rules", dir, files, c.findings, len(c.byRule))
	}
}
