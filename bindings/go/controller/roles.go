package controller

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reckon"
)

// Roles returns the ClusterRole, the Roles and the bindings that give a service account its rights in one cluster:
// "" for the one that holds the reconciled objects, or a name that [Clusters] is asked for. All are called
// "<namespace>:<name>" after the account.
func Roles(rights reckon.RBAC, cluster string, account client.ObjectKey) (objects []client.Object) {
	name := account.Namespace + ":" + account.Name
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}}
	for _, role := range rights.Roles {
		if ptr.Deref(role.Cluster, "") != cluster {
			continue
		}
		var rules []rbacv1.PolicyRule
		for _, rule := range role.Rules {
			rules = append(rules, rbacv1.PolicyRule{APIGroups: rule.APIGroups, Resources: rule.Resources, Verbs: rule.Verbs})
		}
		meta := metav1.ObjectMeta{Namespace: ptr.Deref(role.Namespace, ""), Name: name}
		ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name}
		if role.Namespace == nil {
			ref.Kind = "ClusterRole"
			objects = append(objects,
				&rbacv1.ClusterRole{TypeMeta: rbacType(ref.Kind), ObjectMeta: meta, Rules: rules},
				&rbacv1.ClusterRoleBinding{
					TypeMeta: rbacType("ClusterRoleBinding"), ObjectMeta: meta, RoleRef: ref, Subjects: subjects,
				})
		} else {
			objects = append(objects,
				&rbacv1.Role{TypeMeta: rbacType(ref.Kind), ObjectMeta: meta, Rules: rules},
				&rbacv1.RoleBinding{TypeMeta: rbacType("RoleBinding"), ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
		}
	}
	return objects
}

func rbacType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}
