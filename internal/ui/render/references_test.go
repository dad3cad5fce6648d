package render

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestAModelsWordsReferToNoMergeRequestOrEpic(t *testing.T) {
	assert.Equal(t, "the text", CommentText("see !12, &3 and GH-4!"), "see !&#8203;12, &amp;&#8203;3 and GH&#8203;-4!")
}
