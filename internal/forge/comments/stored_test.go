package comments

import (
	"fmt"
	"os"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

// sentV1 is a comment as a person's desk posted it. It is never rewritten.
const sentV1 = "testdata/sent-v1.txt"

func TestAPostedCommentStillSaysWhichDraftsWereSent(t *testing.T) {
	body, err := os.ReadFile(sentV1)
	if err != nil {
		t.Fatal(err)
	}
	d := Discussion{Sent: map[string]bool{}}
	assert.Equal(t, "its text", d.unmark(forge.Remark{Author: "me", Body: string(body)}, "me").Body, "Swap these.")
	assert.Equal(t, "its drafts", fmt.Sprint(d.Sent), "map[first-draft:true second-draft:true]")
}
