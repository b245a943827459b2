# For a model that one GPU can't train: each rank holds a slice of it. Give --num_processes if you
# don't have 8. Its rollouts will need policy.vllm.tensor_parallel too.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
num_machines: 1
machine_rank: 0
num_processes: 8
rdzv_backend: static
same_network: true
mixed_precision: "no" # policy.dtype decides
fsdp_config:
  fsdp_version: 2
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  fsdp_reshard_after_forward: true
  fsdp_state_dict_type: SHARDED_STATE_DICT
  fsdp_offload_params: false
  fsdp_activation_checkpointing: false # train.gradient_checkpointing decides
  fsdp_cpu_ram_efficient_loading: false # it would leave other ranks' sentence encoders empty
