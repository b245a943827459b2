# A rank on each GPU, and a whole copy of the model on each while training. Give --num_processes
# if you don't have 8. On a machine with no GPU, this starts the ranks on the CPU.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
gpu_ids: all
num_machines: 1
machine_rank: 0
num_processes: 8
rdzv_backend: static
same_network: true
mixed_precision: "no" # policy.dtype decides
