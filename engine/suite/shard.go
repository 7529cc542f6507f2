package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"audition/engine/eval"
	"audition/engine/internal/portable"
)

// Shard returns part index, counted from 1, of count parts of a suite. A
// script's id alone decides its part, so a part may be empty.
func Shard(s eval.Suite, index, count int) (eval.Suite, error) {
	if index < 1 || index > count {
		return s, fmt.Errorf("there is no shard %d/%d; write I/N with I from 1 to N, such as 1/3", index, count)
	}
	if s.Shard != nil {
		return s, errors.New("the suite is already a shard")
	}
	digest, err := portable.Suite(&s)
	if err != nil {
		return s, fmt.Errorf("cannot shard the suite: %w", err)
	}
	all := s.Scripts
	s.Scripts, s.Shard = nil, &eval.Shard{Index: index, Count: count, Digest: digest, Order: []int{}}
	for place := range all {
		sum := sha256.Sum256([]byte(all[place].ID))
		if binary.BigEndian.Uint64(sum[:])%uint64(count) == uint64(index-1) {
			s.Scripts, s.Shard.Order = append(s.Scripts, all[place]), append(s.Shard.Order, place)
		}
	}
	return s, nil
}
