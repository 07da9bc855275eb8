Arithmetic:
  - {id: weight, text: The total counts each parcel once., check: weight}
Units:
  - {id: unit, text: The weight is in the manager's unit., check: unit, needs: [unit]}
