# Tables that need no network.
datasets:
  breast_cancer: {task: binary, reader: bundled, table: breast_cancer}
  digits: {task: multiclass, reader: bundled, table: digits}
  iris: {task: multiclass, reader: bundled, table: iris}
  wine: {task: multiclass, reader: bundled, table: wine}
  diabetes: {task: regression, reader: bundled, table: diabetes}
