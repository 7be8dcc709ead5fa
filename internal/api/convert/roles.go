package convert

import api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"

// Roles returns the roles of tokens, from the least. Each may do all that those
// before it may.
func Roles() []api.Role {
	return []api.Role{
		api.Role_ROLE_READ,
		api.Role_ROLE_CHECK,
		api.Role_ROLE_DEPLOY,
		api.Role_ROLE_FREEZE,
		api.Role_ROLE_APPROVE,
		api.Role_ROLE_ADMIN,
	}
}

// RoleName returns the name that "token create --role" takes.
func RoleName(r api.Role) string { return word(r.String(), "ROLE_") }

// ApplicationRoles returns the roles that an application can have.
func ApplicationRoles() []api.ApplicationRole {
	return []api.ApplicationRole{
		api.ApplicationRole_APPLICATION_ROLE_CLIENT,
		api.ApplicationRole_APPLICATION_ROLE_SERVER,
		api.ApplicationRole_APPLICATION_ROLE_WRITER,
		api.ApplicationRole_APPLICATION_ROLE_READER,
	}
}

// ApplicationRoleName returns the name that "deployed --role" takes.
func ApplicationRoleName(r api.ApplicationRole) string { return word(r.String(), "APPLICATION_ROLE_") }
