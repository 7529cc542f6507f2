// Package lifecycle calls the steps that a target or a dialogue may have, and does nothing for one that lacks them.
package lifecycle

import (
	"context"

	"audition/engine/eval"
)

// Open sends a dialogue's setup.
func Open(ctx context.Context, d eval.Dialogue, first eval.Request) (eval.Reply, error) {
	if opener, opens := d.(eval.Opener); opens {
		return opener.Open(ctx, first)
	}
	return eval.Reply{}, nil
}

// Close sends a dialogue's teardown.
func Close(ctx context.Context, d eval.Dialogue) error {
	if closer, closes := d.(eval.Closer); closes {
		return closer.Close(ctx)
	}
	return nil
}

// Shutdown releases what a target holds.
func Shutdown(ctx context.Context, t eval.Target) error {
	if holder, holds := t.(eval.Shutdowner); holds {
		return holder.Shutdown(ctx)
	}
	return nil
}
