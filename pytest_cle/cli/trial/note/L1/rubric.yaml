Memory:
  - {id: number, text: locker.txt holds the number., check: number, needs: [number]}
