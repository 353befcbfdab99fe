datasets:
  scenes: {task: scenes, reader: scenes}
