# A warm-up on worked level 1 problems of `composed`, sized for one CPU core.
model: HuggingFaceTB/SmolLM2-135M-Instruct
task: end_to_end
lora_rank: 16

learning_rate: 2.0e-3
lr_scheduler_type: linear
warmup_steps: 5
num_train_epochs: 1
per_device_train_batch_size: 1
logging_steps: 10
save_steps: 25
# Delete these three lines on a CPU with no bfloat16 instructions, where they slow it down.
bf16: true
model_init_kwargs:
  dtype: bfloat16
