package track

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func TestASetIsTheSameWhetherItsMembersComeTogetherOrOneByOne(t *testing.T) {
	texts := []string{"d", "a", "c", "a", "e", "b", "d"}
	var set checksums
	for _, text := range texts {
		set = set.with(text)
	}
	assert.Equal(t, "the set", string(set), string(newChecksums(texts)))
}
