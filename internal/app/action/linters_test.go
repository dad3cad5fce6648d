package action

import (
	"os"
	"path/filepath"
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestALintersResultsJoinTheGate(t *testing.T) {
	s := newSite(t)
	file := filepath.Join(t.TempDir(), "vet.sarif")
	s.env = []string{"INPUT_IMPORT_SARIF=\n" + file + "\n"}
	write := func(results string) {
		s.must(os.WriteFile(file, []byte(`{"runs": [{"tool": {"driver": {"name": "vet"}}, "results": [`+results+`]}]}`), 0o666))
	}

	// Neither the job without its file nor a comment's job, which has none, is a pass.
	assert.Contains(t, s.run(2, "pull_request", s.propose("a.go", "remove()\n")).log, "there is no such file")
	assert.Contains(t, s.sayAs("maintainer", 3, "/lensgate review"), "has had the linters' results")

	write(`{"level": "error", "message": {"text": "Unchecked"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.go"}, "region": {"startLine": 1}}}]}`)
	id := s.run(1, "pull_request", s.again(nil)).report.Findings[0].ID
	s.checked("failure", "Unchecked", "vet")

	// What a comment's job finds in the file is about other code.
	write("")
	s.sayAs("maintainer", 1, "/lensgate review")

	// The finding outlasts a lost store, which no longer shows that the tool ran on this content.
	s.forget()
	assert.Contains(t, s.sayAs("maintainer", 3, "/lensgate review"), id+", vet, carried over")
	s.sayAs("maintainer", 3, "/lensgate waive "+id+" it cannot fail")
	s.run(0, "pull_request", s.again(nil))
}

func TestThePolicyIsTheBases(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "profile: quick\npolicies: [{paths: [pay], lenses: [security], block_at: medium}]\n")
	s.run(1, "pull_request", s.propose("pay/a.go", "x // BUG security medium: Weak check\n", ".lensgate.yml", "profile: quick\n"))
	s.checked("failure", "Weak check")
	s.forget()
	s.run(1, "pull_request", s.again(nil))
}
