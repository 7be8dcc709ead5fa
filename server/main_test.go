package server_test

import (
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/servicekit"
)

func TestMain(m *testing.M) { servicekit.Main(m) }
