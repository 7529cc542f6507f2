// Package mask hides secrets in what leaves the engine: for the store, the command line and the screen.
package mask

import (
	"audition/engine/eval"
	"audition/engine/internal/secret"
)

// Secrets are the values to hide. Mask hides them in a text.
type Secrets = secret.Set

// Of returns the secrets of a suite, with those of its environment.
func Of(s *eval.Suite) *Secrets { return secret.Of(s) }

// Around returns the secrets of the process, and of the .env files in some folders and in the working directory.
func Around(dirs ...string) *Secrets { return secret.Around(dirs...) }

// In hides secrets in every text within a value, which it leaves unchanged.
func In[T any](secrets *Secrets, value T) T { return secret.In(secrets, value) }

// Suite returns a suite as it may be stored. suite.Rebind undoes that.
func Suite(s eval.Suite) eval.Suite { return secret.MaskSuite(s) }
