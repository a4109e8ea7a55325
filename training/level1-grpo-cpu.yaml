# A few steps of reinforcement learning after level1-sft-cpu.yaml, sized for one CPU core.
model: warm
lora_rank: 16
shaped: true
timeout: 10

learning_rate: 1.0e-4
lr_scheduler_type: constant
max_steps: 8
num_generations: 4
temperature: 1.0
max_completion_length: 1000
per_device_train_batch_size: 1
gradient_accumulation_steps: 4
logging_steps: 1
save_steps: 2
# Delete these three lines on a CPU with no bfloat16 instructions, where they slow it down.
bf16: true
model_init_kwargs:
  dtype: bfloat16
