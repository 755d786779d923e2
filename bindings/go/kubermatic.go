package reckon

import "context"

// CompleteMachineDeployment returns a MachineDeployment filled in from its Cluster, that cluster's datacenter and its
// UserSSHKeys.
func CompleteMachineDeployment(ctx context.Context, deployment, cluster, datacenter Object, sshKeys []Object, settings BootstrapSettings) (Document, error) {
	result, err := BootstrapComplete(ctx, CompleteDeploymentRequest{
		MachineDeployment: deployment, Cluster: cluster, Datacenter: datacenter, SSHKeys: sshKeys, Settings: settings,
	})
	return result.MachineDeployment, err
}

// ValidateMachineDeployment checks that a MachineDeployment suits a control plane, and returns it with its kubelet
// version filled in. If it does not suit, the error is an [*InvalidDeploymentError].
func ValidateMachineDeployment(ctx context.Context, deployment Object, controlPlaneVersion string) (Document, error) {
	request := ValidateDeploymentRequest{MachineDeployment: deployment, ControlPlaneVersion: controlPlaneVersion}
	result, err := BootstrapValidate(ctx, request)
	if err != nil {
		return nil, err
	}
	if !result.Valid {
		return nil, &InvalidDeploymentError{Reason: result.Reason, Message: orEmpty(result.Message)}
	}
	return result.MachineDeployment, nil
}

// InvalidDeploymentError says why a MachineDeployment does not suit its control plane.
type InvalidDeploymentError struct {
	// Reason is the rule that is broken.
	Reason DeploymentFault
	// Message is the same for people.
	Message string
}

// Error returns the message.
func (e *InvalidDeploymentError) Error() string { return e.Message }

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}
