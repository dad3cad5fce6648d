package action

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func walkthrough(files string) string {
	return "Adds retries.\r\n\r\n```lensgate\r\ngroups:\r\n- {title: The core, tier: core, files: [" + files + "]}\r\n- {title: Docs, tier: docs, files: [docs/]}\r\n```\r\n"
}

// edit changes the description, and returns that event's fields.
func (s *site) edit(body string) object {
	from, _ := s.SetPull(number, nil)["body"].(string)
	return object{"action": "edited", "changes": object{"body": object{"from": from}}, "pull_request": s.SetPull(number, object{"body": body})}
}

func TestARegionIsSignedOffByWhoeverComments(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "profile: quick\nreview: {sign_off: [core]}\n")
	assert.Contains(t, s.run(1, "pull_request", s.propose("a.txt", "x // BUG correctness low: Minor\n", "docs/a.md", "a\n")).summary, "no walkthrough is filed")
	assert.Contains(t, s.run(1, "pull_request", s.edit(walkthrough("docs/a.md"))).summary, "the description:6: both")
	assert.Contains(t, s.run(1, "pull_request", s.edit(walkthrough("a.txt"))).summary, "/lensgate sign-off the-core", "## The core (the-core)\n\n### low: Minor")
	assert.Contains(t, s.run(0, "pull_request", s.edit("Reworded. "+walkthrough("a.txt"))).log, "nothing to do")
	s.calls(1)

	s.run(0, "issue_comment", s.Comment(number, "reader", "/lensgate sign-off the-core"))
	s.checked("failure", "not signed off")
	assert.Contains(t, s.say(1, "/lensgate sign-off core").summary, "choose from the-core, docs")
	s.say(0, "/lensgate sign-off the-core as somebody-else\n/lensgate owner docs the writers")
	s.checked("success", "signed off by maintainer", "owner the writers (set by maintainer)")

	s.forget()
	s.run(0, "pull_request", s.propose("docs/a.md", "b\n"))
	s.run(1, "pull_request", s.propose("a.txt", "changed\n"))
	s.checked("failure", "has changed since it was signed off")

	late := s.Comment(number, "maintainer", "/lensgate sign-off the-core")
	s.edit(walkthrough("'*.txt'"))
	assert.Contains(t, s.run(1, "issue_comment", late).summary, "the walkthrough changed after the comment")
	s.say(0, "/lensgate sign-off the-core")
	s.say(1, "/lensgate unsign the-core")
}
