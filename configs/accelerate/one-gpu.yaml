# accelerate launch --config_file configs/accelerate/one-gpu.yaml training/iterate.py --config gpu
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_machines: 1
num_processes: 1
mixed_precision: "no" # policy.dtype decides
