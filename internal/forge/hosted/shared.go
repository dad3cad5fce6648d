package hosted

import (
	"context"
	"fmt"
	"strings"

	"github.com/lensgate/lensgate/internal/app/config"
)

// A SharedConfig fetches an organisation's config.
type SharedConfig func(context.Context) (config.File, error)

// A FileReader reads the files of a repository, at a ref or else on its default branch.
type FileReader interface {
	File(ctx context.Context, path, ref string) ([]byte, error)
}

// Shared returns the config at OWNER/REPOSITORY/PATH, with an optional @REF. It is
// a repository's file like any other, and may set no more than one can.
func Shared[R FileReader](location string, open func(repository string) (R, error)) (SharedConfig, error) {
	place, ref, _ := strings.Cut(location, "@")
	parts := strings.SplitN(place, "/", 3)
	if len(parts) < 3 || parts[2] == "" {
		return nil, fmt.Errorf("%q is not of the form OWNER/REPOSITORY/PATH or OWNER/REPOSITORY/PATH@REF", location)
	}
	client, err := open(parts[0] + "/" + parts[1])
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (config.File, error) {
		data, err := client.File(ctx, parts[2], ref)
		if err != nil {
			err = fmt.Errorf("read the shared config %s, for which a private repository needs a token of its own: %w",
				location, err)
		}
		return config.File{Name: location, Data: data}, err
	}, nil
}
