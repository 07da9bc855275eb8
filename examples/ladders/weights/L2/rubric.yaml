Arithmetic:
  - {id: weight, text: The weight includes the pallet., check: weight, needs: [tare]}
Units:
  - {id: unit, text: The weight is in the manager's unit., check: unit, needs: [unit]}
