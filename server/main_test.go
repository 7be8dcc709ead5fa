package server_test

import (
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

func TestMain(m *testing.M) { servicekit.Main(m) }
