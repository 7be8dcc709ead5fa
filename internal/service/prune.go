package service

import (
	"context"
	"time"

	"github.com/wirefreeze/wirefreeze/internal/service/store"
)

// prune deletes the checks that reach an age, until ctx ends. It uses small
// transactions, so that calls never wait long for it.
func (s *Service) prune(ctx context.Context, age time.Duration) {
	const batch = 200
	for {
		var deleted int64
		err := s.store.Write(ctx, func(tx store.Tx) (err error) {
			deleted, err = tx.PruneChecks(ctx, age, batch)
			return err
		})
		if err == nil && deleted == batch {
			continue
		}
		if err != nil && ctx.Err() == nil {
			s.log.Warn("cannot delete old checks", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(age, time.Hour)):
		}
	}
}
