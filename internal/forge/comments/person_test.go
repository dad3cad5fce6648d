package comments

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAPersonsKeysAreHiddenAndOnlyTheirOwnCount(t *testing.T) {
	body := WithKeys("/lensgate ask is it\nsafe?", "one", "two")
	assert.Equal(t, "its command", fmt.Sprint(forge.Remark{Body: body}.Comment(0).Commands), "[{ask is it safe?}]")

	d := Discussion{Sent: map[string]bool{}}
	assert.Equal(t, "another's text", d.unmark(forge.Remark{Author: "other", Body: body}, "me").Body, "/lensgate ask is it\nsafe?")
	assert.Equal(t, "another's keys", len(d.Sent), 0)
	d.unmark(forge.Remark{Author: "Me", Body: strings.ReplaceAll(body, "\n", "\r\n") + "\r\n"}, "me")
	assert.Equal(t, "one's own", fmt.Sprint(d.Sent), "map[one:true two:true]")
	assert.Equal(t, "a verdict alone", d.unmark(forge.Remark{Body: WithKeys("", "three")}, "me").Body, "")
	assert.Equal(t, "a finding", d.unmark(forge.Remark{Body: mark{Kind: findingMark}.on("It leaks")}, "me").Body, "It leaks")
}
