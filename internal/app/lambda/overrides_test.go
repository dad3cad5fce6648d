//go:build linux

package lambda

import "testing"

func TestTheFleetTakesAWaiverOnlyFromAnotherPerson(t *testing.T) {
	f := newFleet(t, byMarks)
	f.Permissions["author"] = "write"
	f.repository(shop, quick+"review: {overrides: not_author, block_at: medium}\n")
	fn := f.function()
	opened := f.propose(shop, 7, "a.go", "x // BUG correctness medium: Weak check\n", ".lensgate.yml", quick)
	fn.deliver("pull_request", opened, nil)
	fn.drain()
	waiveAs := func(login string) {
		command := "/lensgate waive " + f.state(shop, 7).Latest().Findings[0].ID + " it is known"
		fn.deliver("issue_comment", f.payload("issue_comment", f.Comment(7, login, command)), nil)
		fn.drain()
	}
	waiveAs("author")
	f.checked("failure", "author opened this change")
	waiveAs("maintainer")
	f.checked("success", "Waived by maintainer")
}
